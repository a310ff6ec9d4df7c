import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { byteVocabulary } from '../../src/mask/testing/vocabularies.js';
import { seededRandom } from '../../src/mask/testing/walk.js';
import { FakeModel } from '../decode/testing/fake-model.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import { Learner } from './learner.js';
import { NEED_NO_TOOL } from './own-examples.js';

const { vocabulary } = byteVocabulary({});
const LESSON = { tools: [['lamp on', 'more light'], ['hush']], noTool: ['hm'] };
const GO = { shouldStop: async () => false, onProgress() {} };

/** A learner over a model whose logits are noise that follows from all that it holds. `files` is its disk. */
function learnerOf({ isRecurrent = false, files = [] } = {}) {
  const backend = new FakeModel({ batchSize: 512, isRecurrent });
  backend.logitsFor = (hash) => Float32Array.from({ length: vocabulary.size }, seededRandom(hash));
  const stored = {
    list: async () => [...files],
    async add(items, state, replaced) {
      files.splice(0, Infinity, ...files.filter((file) => !replaced.includes(file)), {
        items,
        load: async () => state,
      });
    },
  };
  const tokenizer = new Tokenizer((text) => [...new TextEncoder().encode(text)], new Map());
  const lexicon = { vocabulary, markers: new Map(), unused: new Set() };
  const learner = new Learner({ lexicon, tokenizer, openContext: async () => backend }, stored);
  const scores = async (lesson, text) => (await learner.learn(lesson, GO))(await learner.read(text, GO.shouldStop));
  const best = async (lesson, text) => scores(lesson, text).then((all) => all.indexOf(Math.max(...all)));
  return { learner, backend, scores, best };
}

describe.each([false, true])('recurrent: %s', (isRecurrent) => {
  test('knows its examples however they are typed, and reads only a new one', async () => {
    const { backend, best } = learnerOf({ isRecurrent });
    expect(await best(LESSON, '  More\nLIGHT.')).toBe(0);
    const { passes } = backend;
    expect([await best(LESSON, 'hm'), await best(LESSON, 'yes please'), backend.passes]).toEqual([2, 3, passes]);
    const longer = { ...LESSON, tools: [['brew'], ...LESSON.tools] };
    expect([await best(longer, 'brew'), await best(longer, 'hush'), backend.passes]).toEqual([0, 2, passes + 1]);
  });

  test('stops at any point lose nothing and spoil nothing', async () => {
    const expected = await learnerOf({ isRecurrent }).scores(LESSON, 'lamp off');
    const property = fc.asyncProperty(fc.array(fc.nat(30), { maxLength: 4 }), async (stops) => {
      const { learner, scores } = learnerOf({ isRecurrent });
      const done = [];
      for (let left of stops) {
        await learner.learn(LESSON, { shouldStop: async () => left-- <= 0, onProgress: (count) => done.push(count) });
      }
      expect(done).toEqual(done.toSorted((a, b) => a - b));
      expect(await scores(LESSON, 'lamp off')).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 5 });
  });

  test("what is stored serves another load, holds no user's message, and replaces what it extends", async () => {
    const files = [];
    const first = learnerOf({ isRecurrent, files });
    const expected = await first.scores(LESSON, 'my secret');
    await first.learner.learn({ ...LESSON, noTool: [] }, { ...GO, storeSince: 1 });
    await first.learner.learn(LESSON, { ...GO, storeSince: 1 });
    expect(files).toHaveLength(1);
    expect(files[0].items).not.toContain('my secret');

    const second = learnerOf({ isRecurrent, files });
    expect(await second.scores(LESSON, 'my secret')).toEqual(expected);
    expect(second.backend.passes).toBe(1);
    const damaged = learnerOf({ isRecurrent, files: [{ ...files[0], load: async () => undefined }] });
    expect(await damaged.scores(LESSON, 'my secret')).toEqual(expected);
  });
});

test("passes over an example of the library's that a tool is for", async () => {
  const [text] = NEED_NO_TOOL;
  const { scores } = learnerOf();
  expect((await scores(LESSON, text))[2]).toBeGreaterThan(0.9);
  expect((await scores({ ...LESSON, tools: [[text], ['hush']] }, text))[0]).toBeGreaterThan(0.9);
});

test('a long message costs no more than a short one', async () => {
  const { backend, best } = learnerOf();
  await best(LESSON, 'hush');
  const { itemsRead } = backend;
  await best(LESSON, 'word '.repeat(100_000));
  expect(backend.itemsRead - itemsRead).toBeLessThan(70);
});
