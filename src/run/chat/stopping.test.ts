import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ToolmaskError } from '../../errors.js';
import { compilePlan } from '../../plan/plan.js';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, never, nextTask, ofType, results, roles, scripted } from '../testing/harness.js';

const input = z.object({ note: z.string() });
const save = call('save', { note: 'hello' });

describe.each([
  ['streaming', async (run) => [await collect(run), await run.result][1]],
  ['not streaming', (run) => run.result],
])('an abort, %s', (_, finish) => {
  /** Stops a first request as told, then checks that a second works. */
  async function stopThenAsk(firstReply, { handler = () => 'saved', schema = input, before = false, ...options } = {}) {
    const controller = new AbortController();
    const abort = () => controller.abort();
    const execute = vi.fn((_, { signal }) => handler(abort, signal));
    const { model, prompts } = scripted((prompt) => (prompt.includes('Second') ? 'ready' : firstReply(abort)));
    const chat = model.chat({ tools: { save: tool({ input: schema, execute }) }, ...options });
    if (before) abort();
    const run = chat.send('First', { signal: controller.signal });
    const result = await finish(run);
    const after = { result, execute, roles: roles(chat), results: results(chat), turns: prompts.length, run };
    expect(result.status).toBe('aborted');
    expect(await finish(chat.send('Second'))).toMatchObject({ status: 'answered', text: 'ready' });
    return after;
  }

  it('before the start leaves no trace', async () => {
    expect(await stopThenAsk(() => 'unused', { before: true })).toMatchObject({ roles: '', turns: 0 });
  });

  it('in prefill keeps the message', async () => {
    expect(await stopThenAsk((abort) => [() => setImmediate(abort), never])).toMatchObject({ roles: 'user' });
  });

  it('after the third token keeps the text so far', async () => {
    const { result } = await stopThenAsk((abort) => ['a', 'b', 'c', abort, 'd']);
    expect(result).toMatchObject({ text: 'abc', usage: { generatedTokens: 3 } });
  });

  it.each([40, save.length])('after %i characters of a call runs nothing', async (cut) => {
    const after = await stopThenAsk((abort) => [save.slice(0, cut), abort, save.slice(cut)]);
    expect(after).toMatchObject({ roles: 'user', result: { text: '', calls: [] } });
    expect(after.execute).not.toHaveBeenCalled();
  });

  it('in a refinement that never ends runs nothing', async () => {
    const after = await stopThenAsk((abort) => [save, () => setImmediate(abort)], { schema: input.refine(never) });
    expect(after.roles).toBe('user');
  });

  it.each([
    ['ignores its signal', never, /may have taken effect/],
    [
      'rejects',
      (signal) => new Promise((_, reject) => signal.addEventListener('abort', reject)),
      /may have taken effect/,
    ],
    [
      'still gives a result',
      (signal) => new Promise((done) => signal.addEventListener('abort', () => done('half'))),
      /^half$/,
    ],
  ])('in a handler that %s keeps the turn and cancels the rest', async (_, wait, firstResult) => {
    const handler = (abort, signal) => {
      setImmediate(abort);
      return wait(signal);
    };
    const after = await stopThenAsk(() => save + save, { handler });
    expect(after.execute).toHaveBeenCalledTimes(1);
    expect(after.execute.mock.calls[0][1].signal.aborted).toBe(true);
    expect(after).toMatchObject({ roles: 'user assistant tool tool', turns: 1 });
    expect(after.results).toEqual([expect.stringMatching(firstResult), expect.stringContaining('did not run')]);
    expect(after.result.calls[1].error.code).toBe('aborted');
    expect((await collect(after.run)).slice(-3).map(({ type }) => type)).toEqual(['result', 'result', 'turn-end']);
  });

  it('from the handler itself keeps its result, on the last turn too', async () => {
    const after = await stopThenAsk(() => save, { handler: (abort) => abort() ?? 'saved', maxTurns: 1 });
    expect(after.results).toEqual(['saved']);
  });
});

it('lets an app abort a handler and replace the history at once', async () => {
  const controller = new AbortController();
  const execute = vi.fn((_, { signal }) => new Promise((done) => signal.addEventListener('abort', () => done('late'))));
  const chat = scripted([save, 'Fresh']).model.chat({ tools: { save: tool({ input, execute }) } });
  chat.send('Old', { signal: controller.signal });
  await vi.waitFor(() => expect(execute).toHaveBeenCalled());
  controller.abort();
  chat.messages = [];
  await chat.send('New').result;
  expect(chat.messages.map(({ content }) => content)).toEqual(['New', 'Fresh']);
});

it('ends a queued run at once, and keeps the order of the others', async () => {
  let release;
  const { model, prompts } = scripted([[() => new Promise((resolve) => (release = resolve)), 'One'], 'Three']);
  const chat = model.chat();
  const controller = new AbortController();
  const runs = [chat.send('A'), chat.send('B', { signal: controller.signal }), chat.send('C')];
  await nextTask();
  controller.abort();
  expect((await runs[1].result).status).toBe('aborted');
  await nextTask();
  expect(roles(chat)).toBe('user');
  release();
  await runs[2].result;
  expect(chat.messages.map(({ content }) => content)).toEqual(['A', 'One', 'C', 'Three']);
  expect(prompts).toHaveLength(2);
});

it('stops waiting for a tools function', async () => {
  const run = scripted([])
    .model.chat({ tools: never })
    .send('Hi', { signal: AbortSignal.timeout(1) });
  expect((await run.result).status).toBe('aborted');
});

it("leaves a handler's signal alone once its run has ended", async () => {
  const execute = vi.fn();
  const controller = new AbortController();
  const { model } = scripted([call('save'), 'ok']);
  await model.chat({ tools: { save: tool({ execute }) } }).send('Go', { signal: controller.signal }).result;
  controller.abort();
  await model.dispose();
  expect(execute.mock.calls[0][1].signal.aborted).toBe(false);
});

describe('when the engine closes', () => {
  /** One run is in a handler, one is generating after a tool, one waits in its chat, and two requests wait in the engine. */
  async function busy() {
    const execute = vi.fn(() => 'saved');
    const { model, engine } = scripted([call('hang'), save, ['Saved', never]]);
    const tools = { hang: tool({ execute: never }), save: tool({ input, execute }) };
    const inHandler = model.chat({ tools }).send('Hang');
    await nextTask();
    const chat = model.chat({ tools });
    const runs = [inHandler, chat.send('Save'), chat.send('Queued')];
    await nextTask();
    const turn = compilePlan({ template: model.template }).createTurn({ messages: [{ role: 'user', content: 'Hi' }] });
    const requests = Promise.allSettled([
      model.generateObject({ schema: input, prompt: 'Hi' }),
      model.generate(turn).result,
    ]);
    return { model, engine, chat, execute, requests, runs, all: Promise.all(runs.map((run) => run.result)) };
  }

  it('by dispose, live runs are aborted and later ones fail', async () => {
    const { model, chat, all, requests } = await busy();
    await Promise.all([model.dispose(), model.dispose()]);
    expect((await all).map(({ status }) => status)).toEqual(['aborted', 'aborted', 'aborted']);
    expect(await requests).toMatchObject([{ reason: { code: 'disposed' } }, { value: { finish: 'aborted' } }]);
    expect(await chat.send('Again').result).toMatchObject({ status: 'failed', error: { code: 'disposed' } });
    await expect(model.generateObject({ schema: input, prompt: 'Hi' })).rejects.toMatchObject({ code: 'disposed' });
  });

  it('by a lost device, everything fails with that code, and a fresh model goes on without running the tool again', async () => {
    const { engine, chat, execute, all, requests, runs } = await busy();
    engine.close(new ToolmaskError('device-lost', 'The GPU is gone.'));
    const lost = { code: 'device-lost' };
    expect(await all).toMatchObject([
      { error: lost },
      { status: 'failed', error: lost, text: 'Saved' },
      { error: lost },
    ]);
    expect(await requests).toMatchObject([{ reason: lost }, { reason: lost }]);
    expect(ofType(await collect(runs[1]), 'turn-end')).toHaveLength(1);

    const fresh = scripted(['Saved.']).model.chat({
      tools: { save: tool({ input, execute }) },
      messages: chat.messages,
    });
    expect((await fresh.send(null).result).status).toBe('answered');
    expect(execute).toHaveBeenCalledTimes(1);
  });
});
