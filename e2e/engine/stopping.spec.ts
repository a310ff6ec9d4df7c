import { tinyModel } from '../support/tiny-model.js';
import { expect, test, VALID_TIDE } from './fixtures.js';
import { countWorkers, mockThreads, onCue } from './threads.js';

test('an abort at any point of a run leaves the model ready for the next', async ({ sharedModel }) => {
  const model = await sharedModel(await tinyModel());
  const results = await model.evaluate(async (model) => {
    const { generate, rawTurn } = window.helpers;
    const { tool } = window.toolmask;
    const input = {
      type: 'object',
      properties: { note: { type: 'string', minLength: 60, maxLength: 60 } },
      required: ['note'],
    };
    const results = {};
    for (const moment of ['before', 'prefill', 'third token', 'arguments', 'handler']) {
      const controller = new AbortController();
      const abortAt = (when) => when === moment && controller.abort();
      let [tokens, runs, handlerSawAbort] = [0, 0, false];
      const execute = (_, { signal }) => {
        runs++;
        abortAt('handler');
        handlerSawAbort = signal.aborted;
        return new Promise(() => {});
      };
      abortAt('before');
      const chat = model.chat({ tools: { save: tool({ input, execute }) }, toolChoice: 'required', maxCalls: 1 });
      const run = chat.send(moment === 'prefill' ? 'a '.repeat(7000) : 'Save.', {
        signal: controller.signal,
        onToken: () => ++tokens === 3 && abortAt('third token'),
      });
      for await (const event of run) {
        if (event.type === 'progress') abortAt('prefill');
        if (event.type === 'call-delta' && event.input?.note) abortAt('arguments');
      }
      const { status } = await run.result;
      const next = await generate(model, rawTurn(model, 'Ready?', { const: 'ready' }));
      results[moment] = { status, tokens, runs, handlerSawAbort, next: next.text };
    }
    return results;
  });
  const stopped = { status: 'aborted', runs: 0, next: '"ready"' };
  expect(results).toMatchObject({
    before: { ...stopped, tokens: 0 },
    prefill: { ...stopped, tokens: 0 },
    'third token': { ...stopped, tokens: 3 },
    arguments: stopped,
    handler: { ...stopped, runs: 1, handlerSawAbort: true },
  });
});

test('an abort during prefill stops the reading of the prompt', async ({ sharedModel }) => {
  const model = await sharedModel(await tinyModel());
  const { first, cached } = await model.evaluate(async (model) => {
    /** Aborts at the first report that passes the test, and gives that report. */
    const readUntil = async (test) => {
      const controller = new AbortController();
      const run = model.chat().send('b '.repeat(8000), { signal: controller.signal });
      for await (const event of run) {
        if (event.type !== 'progress' || !test(event)) continue;
        controller.abort();
        return { ...event, ...(await run.result) };
      }
    };
    // A run's first report counts the tokens that were read before it.
    return { first: await readUntil(({ done }) => done > 100), cached: await readUntil(() => true) };
  });
  expect(first).toMatchObject({ status: 'aborted', text: '' });
  expect(cached.done).toBeLessThan(cached.total / 2);
});

test('requests queue, and one that is aborted while it waits disturbs no other', async ({ sharedModel }) => {
  const model = await sharedModel(await tinyModel());
  const { alone, together } = await model.evaluate(async (model) => {
    const { generate, rawTurn, tide } = window.helpers;
    const turns = [tide, { type: 'boolean' }, { enum: [10, 20] }].map((schema, n) => rawTurn(model, `${n}`, schema));
    const alone = [];
    for (const turn of turns) alone.push(await generate(model, turn, { seed: 1 }));
    const controller = new AbortController();
    const together = turns.map((turn, n) =>
      generate(model, turn, n === 1 ? { signal: controller.signal } : { seed: 1, onToken: () => controller.abort() }),
    );
    return { alone, together: await Promise.all(together) };
  });
  expect(together.map(({ finish }) => finish)).toEqual(['end', 'aborted', 'end']);
  expect(together.map(({ text }) => text)).toEqual([alone[0].text, '', alone[2].text]);
});

test('an abort in any phase of loading rejects, ends the worker, and a new load works', async ({ page, modelUrl }) => {
  const result = await page.evaluate(async (url) => {
    const { failureOf, callTide } = window.helpers;
    const codes = [(await failureOf(window.toolmask.loadModel(url, { signal: AbortSignal.abort() }))).code];
    for (const abortIn of ['download', 'load']) {
      const controller = new AbortController();
      const onProgress = ({ phase }) => phase === abortIn && controller.abort();
      codes.push((await failureOf(window.toolmask.loadModel(url, { signal: controller.signal, onProgress }))).code);
    }
    const late = new AbortController();
    const phases = [];
    const model = await window.toolmask.loadModel(url, {
      signal: late.signal,
      onProgress: (p) => phases.push(p.phase),
    });
    late.abort();
    const call = await callTide(model);
    await model.dispose();
    return { codes, phases: phases.slice(-2), ...call };
  }, modelUrl);
  expect(result).toMatchObject({
    codes: ['aborted', 'aborted', 'aborted'],
    phases: ['load', 'done'],
    inputs: VALID_TIDE,
  });
  await expect.poll(() => countWorkers(page)).toBe(0);
});

test('dispose() ends `generate` as aborted, with its usage', async ({ page, modelUrl }) => {
  const result = await page.evaluate(async (url) => {
    const model = await window.toolmask.loadModel(url);
    const tools = {
      note: { input: { properties: { text: { type: 'string', minLength: 100_000 } }, required: ['text'] } },
    };
    const turn = window.core
      .compilePlan({ template: model.template, tools })
      .createTurn({ messages: [{ role: 'user', content: 'Go.' }], toolChoice: 'required' });
    const generation = model.generate(turn);
    for await (const _ of generation) model.dispose();
    return generation.result;
  }, modelUrl);
  expect(result.finish).toBe('aborted');
  expect(result.usage.generatedTokens).toBeGreaterThan(0);
});

const ENDINGS = {
  'dispose()': { code: 'disposed', status: 'aborted', mocks: {} },
  'a worker that the browser ends': {
    code: 'engine-failed',
    status: 'failed',
    mocks: { worker: onCue('end', 'close()') },
  },
  'an uncaught error in the worker': {
    code: 'engine-failed',
    status: 'failed',
    mocks: { worker: onCue('end', 'throw new Error("crash")') },
  },
};

for (const [ending, { code, status, mocks }] of Object.entries(ENDINGS)) {
  test(`${ending} settles running, queued and later requests`, async ({ page, site, modelUrl }) => {
    mockThreads(site, mocks);
    const result = await page.evaluate(
      async ({ url, code }) => {
        const { failureOf, callTide, cue } = window.helpers;
        const model = await window.toolmask.loadModel(url);
        const end = () => (code === 'disposed' ? model.dispose() : cue('end'));
        const schema = { type: 'string', minLength: 100_000 };
        let queued;
        const onToken = () => {
          if (queued) return;
          queued = model.chat().send('Hello').result;
          setTimeout(end, 50);
        };
        const running = await failureOf(model.generateObject({ schema, prompt: 'Go.', onToken }));
        const { status } = await queued;
        const later = await failureOf(model.generateObject({ schema, prompt: 'Go.' }));
        await model.dispose();
        return { running, status, later, ...(await callTide(await window.toolmask.loadModel(url))) };
      },
      { url: modelUrl, code },
    );
    expect(result).toMatchObject({ running: { code }, status, later: { code }, inputs: VALID_TIDE });
  });
}
