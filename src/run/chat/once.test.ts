import { describe, expect, test, vi } from 'vitest';
import { acceptsText } from '../../mask/testing/walk.js';
import { tool } from '../../plan/tools/tool.js';
import { call, never, nextTask, results, roles, scripted } from '../testing/harness.js';

const copy = (chat) => JSON.parse(JSON.stringify(chat.messages));
const PAY = call('pay');

/** A chat whose model calls only where the mask leaves it no choice, or under `isEager` wherever it may. */
function paying(options, { isEager = false, answer = () => 'Paid.', ...fields } = {}) {
  const execute = vi.fn(fields.execute ?? (() => 'paid'));
  const { model, turns, prompts } = scripted(() => {
    const { automaton } = turns.at(-1);
    return (isEager ? acceptsText(automaton, PAY) : !acceptsText(automaton, 'Paid.')) ? PAY : answer();
  });
  const open = (messages) => model.chat({ tools: { pay: tool({ ...fields, execute }) }, ...options, messages });
  return { execute, prompts, turns, open, chat: open() };
}

describe.each(['required', { name: 'pay' }])('with the default toolChoice %j', (toolChoice) => {
  test('regenerate runs no call again, and the next message does', async () => {
    const { chat, execute } = paying({ toolChoice });
    await chat.send('Pay').result;
    await chat.regenerate().result;
    await chat.regenerate({ toolChoice }).result;
    expect([execute.mock.calls.length, roles(chat)]).toEqual([1, 'user assistant tool assistant']);
    await chat.send('Again').result;
    expect(execute).toHaveBeenCalledTimes(2);
  });

  test.each([
    ['the answer', { answer: vi.fn().mockReturnValueOnce(['Pa', never]).mockReturnValue('Paid.') }],
    ['the handler', { execute: never }],
  ])('send(null) runs no call again after a stop in %s, or after a reload there', async (_, fields) => {
    const { chat, open, execute } = paying({ toolChoice }, fields);
    chat.send('Pay');
    await nextTask();
    const reloaded = open(copy(chat));
    chat.stop();
    for (const each of [chat, reloaded]) expect((await each.send(null).result).text).toBe('Paid.');
    expect(execute).toHaveBeenCalledOnce();
  });

  test('send(null) still demands the call that a stop has kept from running', async () => {
    const { chat, execute } = paying(
      { toolChoice },
      { needsApproval: vi.fn(() => false).mockImplementationOnce(never) },
    );
    chat.send('Pay');
    await nextTask();
    chat.stop();
    await chat.send(null).result;
    expect(execute).toHaveBeenCalledOnce();
  });
});

describe('a model that calls whenever it may', () => {
  test('only writes words for regenerate', async () => {
    const { chat, execute } = paying({}, { isEager: true });
    await chat.send('Pay', { maxTurns: 1 }).result;
    await chat.send(null, { toolChoice: 'none' }).result;
    expect((await chat.regenerate().result).text).toBe('Paid.');
    expect(execute).toHaveBeenCalledOnce();
  });

  test('cannot run again a call that may have taken effect, until the user asks again', async () => {
    const { chat, execute } = paying({}, { isEager: true, execute: never });
    chat.send('Pay');
    await nextTask();
    chat.stop();
    expect(await chat.send(null).result).toMatchObject({ text: 'Paid.', calls: [{ error: { code: 'repetition' } }] });
    chat.send('Pay');
    await nextTask();
    expect(execute).toHaveBeenCalledTimes(2);
  });
});

describe('two copies of a paused chat', () => {
  async function paused() {
    const execute = vi.fn(() => 'paid');
    const tools = { pay: tool({ needsApproval: true, execute }), log: tool({ execute }) };
    const { model } = scripted([PAY + call('log'), 'Paid.']);
    const chat = model.chat({ tools });
    await chat.send('Pay').result;
    return { execute, chat, other: model.chat({ tools, messages: copy(chat) }), id: chat.pending.id };
  }

  test('run each call once if both approve, and one of them says why', async () => {
    const { execute, chat, other, id } = await paused();
    const ended = await Promise.all([chat, other].map((each) => each.approve(id).result));
    expect(ended.map(({ status, error }) => error?.code ?? status).sort()).toEqual(['answered', 'not-pending']);
    expect(execute).toHaveBeenCalledTimes(2);
    expect((ended[0].error ? chat : other).state).toMatchObject({
      pending: undefined,
      error: { message: expect.stringContaining('another tab') },
    });
  });

  test('do not record as declined a call that the other has run', async () => {
    const { chat, other, id } = await paused();
    await chat.approve(id).result;
    expect((await other.deny(id).result).error.code).toBe('not-pending');
    expect(results(other).join()).not.toContain('did not run');
  });

  test('leave the call to the other if one is stopped before its handler', async () => {
    const { execute, chat, other, id } = await paused();
    for await (const { type } of chat.approve(id)) if (type === 'call-start') chat.stop();
    expect((await other.approve(id).result).status).toBe('answered');
    expect(execute).toHaveBeenCalledTimes(2);
  });
});

describe('a denial', () => {
  test.each([undefined, '', ' '])('with the reason %j ends the run, and the model takes no turn', async (reason) => {
    const { chat, prompts } = paying({ toolChoice: 'required' }, { needsApproval: true });
    await chat.send('Pay').result;
    const ended = await chat.deny(chat.pending.id, reason).result;
    expect(ended).toMatchObject({ status: 'answered', text: '', calls: [{ error: { code: 'denied' } }] });
    await chat.send(null).result;
    await chat.regenerate().result;
    expect([prompts.length, roles(chat), chat.state.status]).toEqual([1, 'user assistant tool', 'idle']);
  });

  test('with a reason goes on', async () => {
    const { chat, prompts } = paying({ toolChoice: 'required' }, { needsApproval: true });
    await chat.send('Pay').result;
    await chat.deny(chat.pending.id, 'Too dear.').result;
    expect(prompts[1]).toContain('Too dear.');
  });
});

test('send(null) adds nothing to a finished answer, as after a refused message or from an effect that runs twice', async () => {
  const { model, prompts } = scripted(['Hello'], { contextSize: 500 });
  const chat = model.chat({ messages: [{ role: 'user', content: 'Hi' }] });
  await Promise.all([chat.send(null).result, chat.send(null).result]);
  expect((await chat.send('y'.repeat(600)).result).error.code).toBe('context-overflow');
  expect(await chat.send(null).result).toMatchObject({ status: 'answered', text: '' });
  expect([roles(chat), prompts.length]).toEqual(['user assistant', 1]);
});
