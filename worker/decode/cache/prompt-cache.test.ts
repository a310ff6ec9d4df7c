import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../items.js';
import { BYTES_PER_ITEM, FakeModel } from '../testing/fake-model.js';
import { PromptCache } from './prompt-cache.js';
import { Sequence } from './sequence.js';

const [END, OPEN, THINK] = [0, 1, 2];
const never = async () => false;
const words = (first, length) => Array.from({ length }, (_, index) => first + index);
const tile = (image) => ({ image: String(image), index: 0, tokens: 9, positions: 3 });

function setUp(isRecurrent, maxBytes = 1e6) {
  const model = new FakeModel({ isRecurrent });
  const sequence = new Sequence(model);
  const cache = new PromptCache(sequence, { maxBytes, endTokens: [END] });
  /** Reads the messages and a reply's opening that later prompts spell otherwise, and then writes a reply. */
  async function ask(messages, options = {}) {
    const prompt = [...messages, OPEN, THINK];
    const progress = [];
    const onProgress = (tokens) => progress.push(tokens);
    const isRead = await cache.read(prompt, { replyStart: [], shouldStop: never, onProgress, ...options });
    const logits = isRead ? model.logits(0) : undefined;
    if (isRead) await sequence.append([7, 8], { outputs: 1 });
    return { prompt, logits, progress, cached: progress[0] };
  }
  const prepare = (items, options) => cache.read(items, { shouldStop: never, onProgress() {}, ...options });
  return { model, sequence, cache, ask, prepare };
}

const SYSTEM = [...words(100, 40), END];
const message = (first, length = 20) => [OPEN, ...words(first, length), END];

describe.each([
  ['attention', false],
  ['a recurrent state', true],
])('with %s', (_, isRecurrent) => {
  const item = fc.oneof({ weight: 9, arbitrary: fc.integer({ min: 0, max: 5 }) }, fc.nat(1).map(tile));
  const request = fc.record({
    chat: fc.nat(3),
    /** The share of its history that the chat keeps. Less than all is an edit. */
    kept: fc.constantFrom(1, 1, 1, 0.7, 0),
    added: fc.array(item, { maxLength: 20 }),
    stopAfter: fc.option(fc.nat(6), { freq: 2 }),
    onlyPrepare: fc.constantFrom(false, false, true),
  });

  test('whatever came before, the logits are those of a fresh model, and memory stays bounded', async () => {
    const run = async (requests, maxBytes) => {
      const { ask, prepare, cache } = setUp(isRecurrent, maxBytes);
      const histories = [[], [], SYSTEM, SYSTEM];
      for (const { chat, kept, added, stopAfter, onlyPrepare } of requests) {
        histories[chat] = [...histories[chat].slice(0, kept * histories[chat].length), ...added, END];
        let checks = 0;
        const shouldStop = async () => stopAfter !== null && checks++ >= stopAfter;
        if (onlyPrepare) await prepare(histories[chat], { shouldStop });
        else {
          const { logits, progress, prompt } = await ask(histories[chat], { shouldStop });
          expect(progress).toEqual(progress.toSorted((a, b) => a - b));
          if (stopAfter === null) expect(progress.at(-1)).toBe(countTokens(prompt));
          if (logits) expect(logits).toEqual((await setUp(isRecurrent).ask(histories[chat])).logits);
        }
        expect(cache.parkedBytes).toBeLessThanOrEqual(maxBytes);
      }
    };
    const budgets = fc.constantFrom(0, 60 * BYTES_PER_ITEM, 1e6);
    await fc.assert(fc.asyncProperty(fc.array(request, { maxLength: 14, size: 'max' }), budgets, run), {
      seed: 1,
      numRuns: 100,
    });
  });

  test('however chats take turns, none reads an earlier message of its own again', async () => {
    const run = async (turns) => {
      const { ask } = setUp(isRecurrent);
      const histories = [[], [], [], []];
      for (const [turn, chat] of turns.entries()) {
        const earlier = histories[chat];
        const start = earlier.length > 0 || chat > 1 ? earlier : SYSTEM;
        histories[chat] = [...start, ...message(1000 * (turn + 1), 1 + (turn % 7))];
        expect((await ask(histories[chat])).cached).toBeGreaterThanOrEqual(earlier.length);
      }
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.nat(3), { maxLength: 25, size: 'max' }), run), {
      seed: 1,
      numRuns: 40,
    });
  });

  test('a new chat starts from the system message of another', async () => {
    const { ask } = setUp(isRecurrent);
    await ask([...SYSTEM, ...message(200)]);
    expect((await ask([...SYSTEM, ...message(300)])).cached).toBeGreaterThanOrEqual(SYSTEM.length);
  });

  test('one chat’s turns park nothing', async () => {
    const { ask, cache } = setUp(isRecurrent);
    for (let turns = 1; turns < 6; turns++) await ask(words(1, turns).flatMap((turn) => message(100 * turn)));
    expect(cache.parkedBytes).toBe(0);
  });

  test('the conversation that was used least recently goes first', async () => {
    const { ask } = setUp(isRecurrent, 60 * BYTES_PER_ITEM);
    const [a, b, c, d] = [100, 200, 300, 400].map((first) => [...words(first, 20), END]);
    for (const chat of [a, b, c, a, d]) await ask(chat);
    expect((await ask(a)).cached).toBeGreaterThanOrEqual(a.length);
    expect((await ask(b)).cached).toBe(0);
  });

  test('a prompt that was stopped goes on from its last whole batch', async () => {
    const { ask, model } = setUp(isRecurrent);
    await ask(SYSTEM, { shouldStop: async () => model.values.length > 3 * model.batchSize });
    expect((await ask(SYSTEM)).cached).toBe(3 * model.batchSize);
  });

  test('a prepared prompt is not read again, also after a pause', async () => {
    const { ask, prepare, cache, model } = setUp(isRecurrent);
    const items = [...SYSTEM, OPEN];
    expect(await prepare(items, { shouldPause: () => model.passes === 2 })).toBe(false);
    expect(cache.has(items)).toBe(false);
    const side = await ask(words(500, 5));
    expect(await prepare(items)).toBe(true);
    expect(model.itemsRead).toBe(items.length + side.prompt.length + 2);
    await ask(words(600, 5));
    expect(cache.has(items)).toBe(true);
    expect((await ask([...SYSTEM, ...message(200)])).cached).toBe(items.length);
  });

  test('a stored reading is used if it is sound, and passed over if not', async () => {
    const writer = setUp(isRecurrent);
    await writer.prepare(SYSTEM);
    const state = await writer.model.saveState();
    const sound = { items: SYSTEM, checkpoints: [], load: async () => state };
    const damaged = { items: [...SYSTEM, OPEN], checkpoints: [], load: async () => undefined };
    const messages = [...SYSTEM, ...message(200)];
    const { logits } = await setUp(isRecurrent).ask(messages);

    expect(await setUp(isRecurrent).ask(messages, { stored: [damaged, sound] })).toMatchObject({
      cached: SYSTEM.length,
      logits,
    });
    const refusing = setUp(isRecurrent);
    refusing.model.refusesStates = true;
    expect(await refusing.ask(messages, { stored: [sound] })).toMatchObject({ cached: 0, logits });
  });

  test('tokens can be tried out and taken back', async () => {
    const { ask, sequence, model } = setUp(isRecurrent);
    await ask(SYSTEM);
    const { length } = sequence;
    await sequence.checkpoint('passing');
    await sequence.append([3, 4, 5], { outputs: 3 });
    const afterFirst = model.logits(0);
    await sequence.rewind(length);
    await sequence.append([3], { outputs: 1 });
    expect([sequence.length, model.logits(0)]).toEqual([length + 1, afterFirst]);
  });
});

test('a long chat keeps few checkpoints, and the one after its system message among them', async () => {
  const { ask, sequence } = setUp(true);
  const messages = [...SYSTEM];
  for (let turn = 1; turn < 12; turn++) await ask(messages.push(...message(1000 * turn, 3)) && messages);
  expect(sequence.checkpoints.length).toBeLessThanOrEqual(5);
  expect(sequence.checkpoints[0].length).toBe(SYSTEM.length);
});
