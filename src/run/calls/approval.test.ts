import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { acceptsText } from '../../mask/testing/walk.js';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, never, nextTask, ofType, results, roles, scripted } from '../testing/harness.js';

const input = z.object({ id: z.int(), soft: z.boolean().default(true) });
const copy = (messages) => JSON.parse(JSON.stringify(messages));

function notes(replies, needsApproval = true) {
  const log = [];
  const logging = (verb) => (given) => `${verb} ${given.id} (${log.push(`${verb} ${given.id}`)})`;
  const tools = {
    find: tool({ input, execute: logging('find') }),
    erase: tool({ input, needsApproval, execute: logging('erase') }),
    ask: tool({}),
  };
  const { model, ...rest } = scripted(replies);
  return { model, tools, log, chat: model.chat({ tools }), ...rest };
}

const threeCalls = call('find', { id: 7 }) + call('erase', { id: 3 }) + call('find', { id: 8 });

describe('a call that needs approval', () => {
  it('pauses the run before it, and runs once approved', async () => {
    const { chat, log } = notes([threeCalls, 'Done.']);
    const run = chat.send('Erase');
    const paused = await run.result;
    expect(paused).toMatchObject({ status: 'paused', calls: [{ output: 'find 7 (1)' }, { name: 'erase' }] });
    expect(ofType(await collect(run), 'call')).toHaveLength(2);
    expect(chat.pending).toEqual({ id: paused.calls[1].id, name: 'erase', input: { id: 3 } });
    expect(chat.pending).toBe(chat.pending);
    expect(log).toEqual(['find 7']);

    expect(await chat.approve(chat.pending.id).result).toMatchObject({
      status: 'answered',
      calls: [{ input: { id: 3, soft: true }, output: 'erase 3 (2)' }, { output: 'find 8 (3)' }],
    });
    expect(chat.pending).toBeUndefined();
    expect(JSON.stringify(chat.messages)).not.toContain('stage');
  });

  it('does not run once denied, and the model hears why', async () => {
    const { chat, log, prompts } = notes([threeCalls, 'Kept.']);
    await chat.send('Erase').result;
    const { status, calls } = await chat.deny(chat.pending.id, 'I need it.').result;
    expect([status, calls[0].error.code]).toEqual(['answered', 'denied']);
    expect(log).toEqual(['find 7', 'find 8']);
    expect(prompts[1]).toMatch(/declined.*I need it\./);
  });

  it('waits through send(null) and a reload, though its function would now let it pass', async () => {
    const needsApproval = vi.fn().mockResolvedValueOnce(true).mockResolvedValue(false);
    const { model, tools, chat, log } = notes(
      [call('erase', { id: 3 }), call('erase', { id: 4 }), 'Done.'],
      needsApproval,
    );
    await chat.send('Erase').result;
    const { id } = chat.pending;
    expect(needsApproval).toHaveBeenCalledWith(
      { id: 3, soft: true },
      { callId: id, confidence: 1, signal: expect.any(AbortSignal) },
    );

    const reloaded = model.chat({ tools: async () => tools, messages: copy(chat.messages) });
    expect(reloaded.pending).toEqual(chat.pending);
    expect(await reloaded.send(null).result).toMatchObject({ status: 'paused', calls: [{ id }] });
    expect(log).toEqual([]);
    expect((await reloaded.approve(id).result).status).toBe('answered');
    expect(log).toEqual(['erase 3', 'erase 4']);
  });

  it('is not pending while its function thinks, and is once that throws', async () => {
    let pending = 'unread';
    const { chat, log } = notes([call('erase', { id: 3 }), 'Done.'], () => {
      pending = chat.pending;
      throw new Error('No policy');
    });
    expect((await chat.send('Erase').result).error.code).toBe('callback-failed');
    expect([pending, log]).toEqual([undefined, []]);
    await chat.approve(chat.pending.id).result;
    expect(log).toEqual(['erase 3']);
  });

  it('is cancelled by an abort while its function thinks', async () => {
    const { chat } = notes([call('erase', { id: 3 })], never);
    expect((await chat.send('Erase', { signal: AbortSignal.timeout(20) }).result).status).toBe('aborted');
    expect(chat.pending).toBeUndefined();
  });

  it('can be approved as soon as its event arrives', async () => {
    const { chat } = notes([call('erase', { id: 3 }), 'Done.']);
    let result;
    for await (const event of chat.send('Erase'))
      if (event.type === 'call') result = await chat.approve(event.id).result;
    expect(result.status).toBe('answered');
  });

  it('takes one of two clicks, though the next call has the same id and input', async () => {
    const { chat, log } = notes([]);
    const stored = { id: 'call_0', type: 'function', function: { name: 'erase', arguments: '{"id":1}' } };
    chat.messages = [
      { role: 'user', content: 'Twice' },
      { role: 'assistant', tool_calls: [stored, stored] },
    ];
    const clicks = await Promise.all([chat.approve('call_0').result, chat.approve('call_0').result]);
    expect(clicks).toMatchObject([{ status: 'paused' }, { status: 'failed', error: { code: 'not-pending' } }]);
    expect(log).toEqual(['erase 1']);
  });

  it.each([
    ['an unknown id', (chat) => chat.approve('other'), 'not-pending'],
    ['no id', (chat) => chat.deny(), 'not-pending'],
    ['the call behind it', (chat) => chat.approve(chat.messages[1].tool_calls[2].id), 'not-pending'],
    ['a finished call', (chat) => chat.answer(chat.messages[1].tool_calls[0].id, 1), 'not-pending'],
    ['an answer', (chat) => chat.answer(chat.pending.id, 'erased'), 'invalid-option'],
    ['options as the reason', (chat) => chat.deny(chat.pending.id, { reason: 'No' }), 'invalid-option'],
    ['an unknown option', (chat) => chat.approve(chat.pending.id, { input: {} }), 'invalid-option'],
  ])('is left as it is by %s', async (_, act, code) => {
    const { chat, log } = notes([threeCalls]);
    await chat.send('Erase').result;
    const before = chat.messages;
    expect(await act(chat).result).toMatchObject({ status: 'failed', error: { code }, calls: [] });
    expect(chat.messages).toBe(before);
    expect(log).toEqual(['find 7']);
  });

  it('can be denied but not approved once its tool is gone, and so can the one behind it', async () => {
    const { model, chat } = notes([call('erase', { id: 1 }) + call('erase', { id: 2 }), 'Fine.']);
    await chat.send('Erase').result;
    const later = model.chat({ messages: chat.messages });
    expect((await later.approve(later.pending.id).result).error.code).toBe('unknown-tool');
    expect((await later.deny(later.pending.id).result).error.code).toBe('unknown-tool');
    expect(later.pending.input).toEqual({ id: 2 });
    expect((await later.deny(later.pending.id).result).status).toBe('answered');
  });

  it("lets the model answer afterwards, though the chat's default demands a call", async () => {
    const { model, tools, turns } = notes([call('erase', { id: 1 }), 'Done.']);
    const chat = model.chat({ tools, toolChoice: 'required' });
    await chat.send('Erase').result;
    await chat.approve(chat.pending.id).result;
    expect(turns.map(({ automaton }) => acceptsText(automaton, 'Done.'))).toEqual([false, true]);
  });
});

describe('a call to a tool with no handler', () => {
  it('takes an answer, and no approval', async () => {
    const { chat } = notes([call('ask') + call('find', { id: 1 }), 'Thanks.']);
    await chat.send('Ask me').result;
    expect((await chat.approve(chat.pending.id).result).error.message).toContain('chat.answer');
    const { calls } = await chat.answer(chat.pending.id, { colour: 'red' }).result;
    expect(calls[0].output).toEqual({ colour: 'red' });
    expect(results(chat)).toEqual(['{"colour":"red"}', 'find 1 (1)']);
  });

  it('keeps its place in the order for an app that appends results itself', async () => {
    const { model, tools, log } = notes([
      call('erase', { id: 1 }) + call('find', { id: 2 }) + call('erase', { id: 2 }),
      'Done.',
    ]);
    const chat = model.chat({ tools: { ...tools, erase: tool({ input }) } });
    let result = await chat.send('Tidy up').result;
    while (result.status === 'paused') {
      for (const { id, name, input } of result.calls) {
        if (name !== 'erase') continue;
        log.push(`erase ${input.id}`);
        chat.messages = [...chat.messages, { role: 'tool', tool_call_id: id, content: 'Erased.' }];
      }
      result = await chat.send(null).result;
    }
    expect([result.status, log]).toEqual(['answered', ['erase 1', 'find 2', 'erase 2']]);
  });
});

describe('a page that closes', () => {
  /** Reloads from what an app that saves on these events holds when the second of three handlers starts. */
  async function reloadInSecondCall(savesOn, needsApproval = () => false) {
    const { model, tools, log } = notes([call('find', { id: 1 }) + call('slow') + call('find', { id: 2 }), 'Done.']);
    let saved;
    const isAsked = vi.fn(needsApproval);
    const save = async (run) => {
      for await (const event of run) if (savesOn(event)) saved = copy(event.messages);
    };
    save(model.chat({ tools: { ...tools, slow: tool({ execute: never, needsApproval: isAsked }) } }).send('Go'));
    await nextTask();
    expect(isAsked).toHaveBeenCalled();
    const chat = model.chat({
      tools: () => ({ ...tools, slow: tool({ execute: () => log.push('slow') }) }),
      messages: saved,
    });
    expect(chat.pending).toBeUndefined();
    return { log, chat, result: await chat.send(null).result };
  }

  it('between two calls goes on with the second', async () => {
    const { log } = await reloadInSecondCall((event) => event.type === 'turn-end', never);
    expect(log).toEqual(['find 1', 'slow', 'find 2']);
  });

  it('during a call whose start it had not saved does not run it again', async () => {
    const { log, result } = await reloadInSecondCall((event) => event.type === 'turn-end');
    expect([log, result.error.code]).toEqual([['find 1'], 'not-pending']);
  });

  it('during a call does not run it again, and tells the model so', async () => {
    const { log, chat } = await reloadInSecondCall((event) => 'messages' in event);
    expect(roles(chat)).toBe('user assistant tool tool tool assistant');
    expect(log).toEqual(['find 1']);
    expect(results(chat).join()).toMatch(/find 1.*may have taken effect.*did not run/);
  });
});

it.each([
  [{ requiresApproval: true }, 'needsApproval'],
  [{ needsAproval: true }, 'needsApproval'],
  [{ needsApproval: 'always' }, 'must be true or false'],
  [{ inputSchema: {} }, '`input`'],
  [{ handler() {} }, '`execute`'],
])('refuses the tool %o', (definition, advice) => {
  expect(() => tool(definition)).toThrow(
    expect.objectContaining({ code: 'invalid-tool', message: expect.stringContaining(advice) }),
  );
});
