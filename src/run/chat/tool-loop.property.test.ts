import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, never, ofType, scripted } from '../testing/harness.js';

// The test's own model of the loop predicts, from the script alone, which calls run and how each run ends.

const MAX_TOKENS = 600;
const MAX_TURNS = 3;
const MAX_RETRIES = 1;

const VALID = ['returns', 'throws', 'aborts', 'aborts-and-hangs', 'asks'];
const INVALID = ['wrong-type', 'foreign-key', 'refused', 'unknown', 'malformed'];

const turn = fc.record({
  text: fc.constantFrom('', 'Sure.', '<think>a <b</think>2 < 3'),
  calls: fc.array(
    fc.oneof(
      { weight: 6, arbitrary: fc.constant('returns') },
      { weight: 3, arbitrary: fc.constantFrom(...VALID) },
      { weight: 2, arbitrary: fc.constantFrom(...INVALID) },
    ),
    { maxLength: 3 },
  ),
  ending: fc.oneof(
    { weight: 6, arbitrary: fc.constant('end') },
    { weight: 1, arbitrary: fc.constantFrom('length', 'abort') },
  ),
  cut: fc.nat(),
  chunk: fc.integer({ min: 1, max: 80 }),
});

const command = fc.record({
  action: fc.constantFrom('send', 'send', 'approve', 'reload', 'regenerate'),
  turns: fc.array(turn, { minLength: MAX_TURNS * (MAX_RETRIES + 1), maxLength: MAX_TURNS * (MAX_RETRIES + 1) }),
});

function written({ kind, serial }) {
  if (kind === 'asks') return call('ask');
  if (kind === 'unknown') return call('other', { serial, kind });
  if (kind === 'malformed') return call('act', { serial, kind }).replace('}}', ',}');
  if (kind === 'wrong-type') return call('act', { serial: String(serial), kind });
  return call('act', { serial, kind, ...(kind === 'foreign-key' && { extra: 1 }) });
}

function chunksOf({ text, calls, ending, cut, chunk }, abort) {
  const whole = text + calls.map(written).join('\n');
  const at = cut % (whole.length + 1);
  const padding = ending === 'length' ? 'x'.repeat(MAX_TOKENS - at) : '';
  const pieces =
    (padding + (ending === 'end' ? whole : whole.slice(0, at))).match(new RegExp(`.{1,${chunk}}`, 'gs')) ?? [];
  return ending === 'abort' ? [...pieces, abort] : pieces;
}

function predict(waiting, turns) {
  const ran = [];
  const play = (calls) => {
    for (const [index, { kind, serial }] of calls.entries()) {
      if (kind === 'asks') return { ran, ending: 'paused', waiting: calls.slice(index) };
      ran.push(serial);
      if (kind.startsWith('aborts')) return { ran, ending: 'aborted' };
    }
  };
  let stop = play(waiting);
  let [finished, retries] = [0, 0];
  for (const { calls, ending } of turns) {
    if (stop) return stop;
    if (ending !== 'end') return { ran, ending: ending === 'abort' ? 'aborted' : 'max-tokens' };
    if (calls.some(({ kind }) => INVALID.includes(kind))) {
      if (retries++ === MAX_RETRIES) return { ran, ending: 'max-retries' };
      continue;
    }
    if (calls.length === 0) return { ran, ending: 'answered' };
    retries = 0;
    stop = play(calls) ?? (++finished === MAX_TURNS ? { ran, ending: 'max-turns' } : undefined);
  }
  return stop;
}

/** The ids of the calls that have no result. Results must follow their calls, in order. */
function unanswered(messages) {
  let open = [];
  for (const message of messages) {
    if (message.role === 'tool') expect(message.tool_call_id).toBe(open.shift());
    else {
      expect(open).toEqual([]);
      open = message.tool_calls?.map(({ id }) => id) ?? [];
    }
  }
  return open;
}

it('runs exactly the valid, whole calls, once each and in order, and leaves none without a result', async () => {
  const endings = new Set();
  let overflows = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(command, { minLength: 1, maxLength: 8 }), async (commands) => {
      let [script, ran, waiting, serials] = [[], [], [], 0];
      let controller;
      const abort = () => controller.abort();
      const { model } = scripted(() => chunksOf(script.shift(), abort), { contextSize: 3600 });
      const act = tool({
        input: z.object({ serial: z.int(), kind: z.string().refine((kind) => kind !== 'refused') }),
        execute({ serial, kind }) {
          ran.push(serial);
          if (kind === 'throws') throw new Error('Broken');
          if (kind.startsWith('aborts')) abort();
          return kind === 'aborts-and-hangs' ? never() : serial;
        },
      });
      const options = {
        tools: { act, ask: tool({}) },
        maxTokens: MAX_TOKENS,
        maxTurns: MAX_TURNS,
        maxRetries: MAX_RETRIES,
      };
      let chat = model.chat(options);

      for (const { action, turns } of commands) {
        let content = null;
        if (action === 'reload') chat = model.chat({ ...options, messages: JSON.parse(JSON.stringify(chat.messages)) });
        if (action === 'approve' && waiting.length > 0) {
          chat.messages = [
            ...chat.messages,
            { role: 'tool', tool_call_id: unanswered(chat.messages)[0], content: 'yes' },
          ];
          waiting = waiting.slice(1);
        } else if (action === 'regenerate' && chat.messages.length > 0) {
          chat.messages = chat.messages.slice(0, chat.messages.findLastIndex(({ role }) => role === 'user') + 1);
          waiting = [];
        } else if (action !== 'reload' || waiting.length === 0) [content, waiting] = ['Go on. '.repeat(50), []];

        script = turns.map((turn) => ({ ...turn, calls: turn.calls.map((kind) => ({ kind, serial: serials++ })) }));
        const expected = predict(waiting, script);
        [ran, controller, waiting] = [[], new AbortController(), expected.waiting ?? []];
        const run = chat.send(content, { signal: controller.signal });
        const events = await collect(run);
        const { status, error, calls } = await run.result;

        expect({ ending: error?.code ?? status, ran }).toEqual({ ending: expected.ending, ran: expected.ran });
        expect(unanswered(chat.messages)).toHaveLength(waiting.length);
        expect(ofType(events, 'call').map(({ id }) => id)).toEqual(calls.map(({ id }) => id));
        expect(ofType(events, 'result')).toHaveLength(calls.length - (status === 'paused'));
        expect(JSON.stringify(chat.messages)).not.toMatch(/rejected|Nothing ran|refused|wrong-type/);
        endings.add(expected.ending);
        overflows += ofType(events, 'overflow').length;
      }
    }),
    { seed: 5, numRuns: 100 },
  );
  expect([...endings].sort()).toEqual(['aborted', 'answered', 'max-retries', 'max-tokens', 'max-turns', 'paused']);
  expect(overflows).toBeGreaterThan(0);
});
