import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ToolmaskError } from '../../errors.js';
import { createChat } from '../../model/create-chat.js';
import { readImage } from '../../model/read-image.js';
import { call, never, nextTask, roles, scripted } from '../testing/harness.js';

const add = { input: { type: 'object', properties: { title: { type: 'string' } } }, execute: () => 'added' };
const AT_REST = { status: 'idle', draft: undefined, pending: undefined, progress: undefined, error: undefined };

function watch(chat) {
  const states = [];
  chat.subscribe((state) => states.push(state));
  const statuses = () => states.map(({ status }) => status).filter((status, at, all) => status !== all[at - 1]);
  return { states, statuses };
}

describe('state', () => {
  test('follows a run through its turns, and shows each turn as a draft or as a message, never as both', async () => {
    const { model } = scripted([
      ['<think>Hm', '</think>', '<tool_call>{"name":"add","arguments":{"title":"mi', 'lk"}}</tool_call>', call('add')],
      ['Do', 'ne.'],
    ]);
    const chat = model.chat({ tools: { add } });
    const { states, statuses } = watch(chat);
    await chat.send('Add milk').result;

    expect(statuses()).toEqual(['idle', 'reading', 'writing', 'running', 'reading', 'writing', 'idle']);
    const drafts = states.flatMap(({ draft }) => draft ?? []);
    const partial = { id: expect.any(String), name: 'add', input: { title: 'mi' } };
    expect(drafts).toContainEqual({ text: '', reasoning: 'Hm', calls: [partial] });
    expect(drafts.slice(-2).map(({ text }) => text)).toEqual(['Do', 'Done.']);
    const firstSeen = states.findIndex(({ draft }) => draft?.text === 'Done.');
    for (const { draft, messages } of states.slice(firstSeen)) {
      expect([draft?.text, messages.at(-1).content].filter((text) => text === 'Done.')).toHaveLength(1);
    }
    expect(chat.state).toEqual({ ...AT_REST, messages: chat.messages });
    expect(chat.state).toBe(states.at(-1));
    expect(states.every(Object.isFrozen)).toBe(true);
    expect(new Set(states).size).toBe(states.length);
  });

  test('drops the draft of a turn that is tried again', async () => {
    const chat = scripted([['Let me see', call('nothing')], 'Sorry']).model.chat({ tools: { add } });
    const { states } = watch(chat);
    await chat.send('Hi').result;
    expect(states.flatMap(({ draft }) => draft ?? []).at(-1).text).toBe('Sorry');
  });

  test('shows how far the prompt is read', async () => {
    const { model, engine } = scripted(['Hi']);
    const generate = engine.generate.bind(engine);
    engine.generate = (turn, options, onOutput) => {
      onOutput({ tokens: [], chances: [], text: '', read: 3, usage: { promptTokens: 9 } });
      return generate(turn, options, onOutput);
    };
    const chat = model.chat();
    const { states } = watch(chat);
    await chat.send('Hi').result;
    expect(states.filter(({ progress }) => progress)).toMatchObject([{ status: 'reading', progress: { done: 3 } }]);
  });

  test('pauses, and shows no error for a second click', async () => {
    const chat = scripted([call('add'), 'Done']).model.chat({ tools: { add: { ...add, needsApproval: true } } });
    await chat.send('Add').result;
    const { status, pending } = chat.state;
    expect([status, pending]).toEqual(['paused', chat.pending]);
    const { states, statuses } = watch(chat);
    await Promise.all([chat.approve(pending.id).result, chat.approve(pending.id).result]);
    await chat.deny(pending.id).result;
    expect(statuses().at(-1)).toBe('idle');
    expect(states.some(({ error }) => error)).toBe(false);
  });

  test('keeps an error, with the text that was cut off, until the next run or an assignment', async () => {
    const chat = scripted(() => 'A long reply').model.chat();
    for (const clear of [() => chat.send('Next').result, () => (chat.messages = [...chat.messages])]) {
      await chat.send('Hi', { maxTokens: 6 }).result;
      expect(chat.state).toMatchObject({ status: 'idle', error: { code: 'max-tokens' }, draft: { text: 'A long' } });
      await clear();
      expect(chat.state).toMatchObject(AT_REST);
    }
    await chat.send(5).result;
    expect(chat.state.error.code).toBe('invalid-message');
  });

  test('is not idle between queued runs, and is at once when the history is cleared', async () => {
    const chat = scripted(['One', ['Tw', never]]).model.chat();
    const { statuses } = watch(chat);
    chat.send('1');
    chat.send('2');
    await nextTask();
    expect(statuses().lastIndexOf('idle')).toBe(0);
    chat.messages = [];
    expect(chat.state).toEqual({ ...AT_REST, messages: [] });
  });
});

describe('subscribe', () => {
  test('calls at once and on each change, until it is ended, and needs no `this`', () => {
    const chat = scripted([]).model.chat();
    const { subscribe } = chat;
    const listener = vi.fn();
    const [first, second] = [subscribe(listener), subscribe(listener)];
    expect(listener.mock.calls).toEqual([[chat.state], [chat.state]]);
    first();
    chat.messages = [{ role: 'user', content: 'Hi' }];
    chat.messages = [{ role: 'user', content: 'Hi' }];
    expect(listener).toHaveBeenCalledTimes(3);
    second();
    chat.messages = [];
    expect(listener).toHaveBeenCalledTimes(3);
  });

  test('a listener that throws stops neither the others nor the run', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    const chat = scripted(['Hello']).model.chat();
    chat.subscribe(({ draft }) => draft?.missing.field);
    const { statuses } = watch(chat);
    expect((await chat.send('Hi').result).status).toBe('answered');
    expect(statuses()).toContain('writing');
    expect(logged).toHaveBeenCalledWith(expect.any(TypeError));
    logged.mockRestore();
  });

  test('a listener may send or stop in any state, and every call still gets one result', async () => {
    for (const act of [(chat) => chat.stop(), (chat) => chat.send('More')]) {
      for (let at = 1; at < 14; at++) {
        const execute = vi.fn();
        const { model } = scripted((prompt) => (prompt.includes('>tool\n') ? 'Done' : [call('add'), call('add')]));
        const chat = model.chat({ tools: { add: { execute } } });
        let count = 0;
        chat.subscribe(() => count++ === at && act(chat));
        const { states } = watch(chat);
        await chat.send('Add').result;
        await nextTask();
        expect(states.at(-1)).toEqual({ ...AT_REST, messages: chat.messages });
        expect(roles(chat)).toMatch(/^(user( assistant( tool tool( assistant)?)?)?( user assistant)?)?$/);
        expect(chat.messages[0]?.content ?? 'Add').toBe('Add');
        expect(chat.messages.filter(({ content }) => content === 'null')).toHaveLength(execute.mock.calls.length);
      }
    }
  });
});

describe('stop and regenerate', () => {
  test('a stopped reply stays in the history, and the runs that wait are aborted too', async () => {
    const { model, prompts } = scripted([['Once upon', never], 'Sure']);
    const chat = model.chat();
    const runs = [chat.send('A story'), chat.send('Another')];
    await nextTask();
    chat.stop();
    const stopped = { role: 'assistant', content: 'Once upon', stopped: true };
    expect(chat.state).toEqual({ ...AT_REST, messages: [{ role: 'user', content: 'A story' }, stopped] });
    for (const run of runs) expect((await run.result).status).toBe('aborted');
    chat.stop();
    await chat.send('Shorter').result;
    expect(roles(chat)).toBe('user assistant user assistant');
    expect(prompts[1]).toContain('Once upon');
  });

  test('`send(null)` writes a stopped reply again', async () => {
    const chat = scripted([['Once', never], 'Once upon a time']).model.chat();
    chat.send('A story');
    await nextTask();
    chat.stop();
    await chat.send(null).result;
    expect(chat.messages.slice(1)).toEqual([{ role: 'assistant', content: 'Once upon a time' }]);
  });

  test('a regenerated answer stays until a new one is written, and no call runs again', async () => {
    const execute = vi.fn();
    const { model, prompts } = scripted([call('add'), 'First', ['Sec', never], 'Too long', 'Third']);
    const chat = model.chat({ tools: { add: { execute } } });
    await chat.send('Add').result;
    const before = chat.messages;
    chat.regenerate();
    await nextTask();
    expect([roles(chat), chat.state.draft.text]).toEqual(['user assistant tool assistant', 'Sec']);
    chat.stop();
    expect(chat.state).toEqual({ ...AT_REST, messages: before });
    await chat.regenerate({ maxTokens: 2 }).result;
    expect(chat.state).toMatchObject({ messages: before, draft: undefined, error: { code: 'max-tokens' } });
    await chat.regenerate().result;
    expect(chat.messages).toEqual([...before.slice(0, -1), { role: 'assistant', content: 'Third' }]);
    expect(prompts.at(-1)).not.toContain('First');
    expect(execute).toHaveBeenCalledOnce();
  });
});

describe('createChat', () => {
  test('loads on first need, and shows the message and the progress meanwhile', async () => {
    let finish;
    const load = vi.fn(({ onProgress }) => {
      onProgress({ phase: 'download', loaded: 5, total: 10 });
      return new Promise((resolve) => (finish = resolve));
    });
    const chat = createChat(load);
    expect(load).not.toHaveBeenCalled();
    const { statuses } = watch(chat);
    const [run, counts] = [chat.send('Hi'), chat.countTokens()];
    await nextTask();
    expect(chat.state).toMatchObject({ messages: [{ content: 'Hi' }], progress: { done: 5, total: 10 } });
    finish(scripted(['Hello']).model);
    expect((await run.result).text).toBe('Hello');
    expect((await counts).total).toBeGreaterThan(0);
    expect(statuses()).toEqual(['idle', 'loading', 'reading', 'writing', 'idle']);
    expect(load).toHaveBeenCalledOnce();
  });

  test('knows the call that waits before there is a model, and runs it once', async () => {
    const execute = vi.fn();
    const tools = { add: { execute, needsApproval: true } };
    const earlier = scripted([call('add')]).model.chat({ tools });
    await earlier.send('Add').result;
    const model = nextTask().then(() => scripted(['Done']).model);
    const chat = createChat(model, { tools, messages: structuredClone(earlier.messages) });
    expect(chat.state).toMatchObject({ status: 'paused', pending: earlier.pending });
    await Promise.all([1, 2].map(() => chat.approve(earlier.pending.id).result));
    expect(execute).toHaveBeenCalledOnce();
    expect(chat.state).toMatchObject(AT_REST);
  });

  test.each([
    ['dies', ({ engine }) => engine.close(new ToolmaskError('device-lost', 'Lost.')), 'failed'],
    ['is disposed of', ({ model }) => model.dispose(), 'aborted'],
    ['fails', () => Promise.reject(new ToolmaskError('engine-failed', 'Failed.')), 'failed'],
  ])('loads again after the engine %s', async (_, end, status) => {
    const first = scripted([[() => end(first), never]]);
    const models = [first.model, scripted(['Hello']).model];
    const chat = createChat(() => models.shift());
    expect((await chat.send('Hi').result).status).toBe(status);
    expect((await chat.send(null).result).text).toBe('Hello');
    expect([roles(chat), first.engine.closed.aborted]).toEqual(['user assistant', true]);
  });

  test('a load that fails keeps the message, and is tried again', async () => {
    const load = vi.fn(async () => scripted(['Hello']).model);
    load.mockRejectedValueOnce(new ToolmaskError('network-unavailable', 'Offline.'));
    const chat = createChat(load);
    await chat.send('Hi').result;
    expect(chat.state).toMatchObject({ status: 'idle', error: { code: 'network-unavailable' } });
    expect((await chat.send(null).result).text).toBe('Hello');

    const broken = createChat(Promise.reject(new Error('No such file')));
    await nextTask();
    for (const _ of [1, 2]) expect((await broken.send('Hi').result).error.message).toContain('No such file');
  });

  test.each([
    [true, 2],
    [false, 1],
  ])('stop aborts a load, and never leaves two models (the signal is heeded: %s)', async (heeds, loads) => {
    const load = vi.fn(async ({ signal }) => {
      await nextTask().then(nextTask);
      if (heeds) signal.throwIfAborted();
      return scripted(['Hello']).model;
    });
    const chat = createChat(load);
    const run = chat.send('Hi');
    await nextTask();
    chat.stop();
    expect((await run.result).status).toBe('aborted');
    expect((await chat.send(null).result).text).toBe('Hello');
    expect(load).toHaveBeenCalledTimes(loads);
  });

  test('refuses at once what needs no model to judge, and the rest when the model is there', async () => {
    expect(() => createChat('owner/repo')).toThrow('loadModel');
    expect(() => createChat(never, { max_tokens: 1 })).toThrow('maxTokens');
    expect(() => createChat(never, { tools: { add: { exec() {} } } })).toThrow('add');
    const badSchema = { tools: { add: { input: { type: 5 } } } };
    expect(() => createChat(scripted([]).model, badSchema)).toThrow('add');
    const late = await createChat(() => scripted([]).model, badSchema).send('Hi').result;
    expect(late.error).toMatchObject({ code: 'invalid-schema', tool: 'add' });
    expect(() => createChat(never, { messages: [{ role: 'user', content: 5 }] })).toThrow('Message 0');
    expect((await createChat(() => {}).send('Hi').result).error.code).toBe('invalid-option');
    const chat = createChat(() => scripted([]).model);
    const { error } = await chat.send([{ type: 'image_url', image_url: { url: 'data:,' } }]).result;
    expect([error.code, chat.messages]).toEqual(['unsupported-content', []]);
  });

  test('refuses a field that the prompt would lose, once the template is known', async () => {
    const { model, prompts } = scripted([]);
    const messages = [{ role: 'user', parts: [{ type: 'text', text: 'Hi' }] }];
    const { error } = await createChat(() => model, { messages }).send('Well?').result;
    expect([error.code, prompts]).toEqual(['invalid-message', []]);
  });

  test('ends a run whose message is removed while the model loads', async () => {
    const chat = createChat(never);
    const run = chat.send('Hi');
    await nextTask();
    chat.messages = [];
    expect((await run.result).status).toBe('aborted');
    expect(chat.state).toEqual({ ...AT_REST, messages: [] });
  });

  test('keeps an image whose URL expires while the model loads', async () => {
    // Node cannot decode an image.
    vi.stubGlobal('createImageBitmap', async () => ({ close() {} }));
    onTestFinished(() => vi.unstubAllGlobals());
    const { model, engine, turns } = scripted(['A cat.'], { images: true });
    engine.readImage = readImage;
    const url = URL.createObjectURL(new Blob(['pixels']));
    const run = createChat(async () => {
      await nextTask();
      URL.revokeObjectURL(url);
      return model;
    }).send([{ type: 'image_url', image_url: { url } }]);
    expect((await run.result).text).toBe('A cat.');
    expect(await (await turns[0].images[0]).text()).toBe('pixels');
  });

  test('`system` and `tools` get the messages before each turn, and may be async', async () => {
    const { model, prompts } = scripted([call('add'), 'Done']);
    const tools = vi.fn(async () => ({ add }));
    const chat = createChat(model, { tools, system: async ({ messages }) => `${messages.length} so far` });
    await chat.send('Add').result;
    expect(prompts.map((prompt) => prompt.match(/\d so far/)[0])).toEqual(['1 so far', '3 so far']);
    expect(tools.mock.calls).toEqual(
      [1, 3].map((count) => [{ signal: expect.any(AbortSignal), messages: chat.messages.slice(0, count) }]),
    );
  });
});
