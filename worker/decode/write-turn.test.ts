import { expect, test } from 'vitest';
import { OPEN_AUTOMATON } from '../../src/automaton/compile/any-text.js';
import { compileGrammar } from '../../src/automaton/compile/compile-grammar.js';
import { compileSchema } from '../../src/automaton/compile-schema.js';
import { literal } from '../../src/automaton/grammar.js';
import { createVocabulary } from '../../src/mask/vocabulary/vocabulary.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import { Sequence } from './cache/sequence.js';
import { Decoding } from './decoding.js';
import { cautionFor } from './meaning/caution.js';
import { reviewFor } from './meaning/review.js';
import { Predictor } from './predictor.js';
import { Sampler } from './sampler.js';
import { FakeModel } from './testing/fake-model.js';
import { writeTurn } from './write-turn.js';

/** One token for each ASCII character, and then the end token. */
const END = 128;
const tokens = Array.from({ length: END + 1 }, (_, byte) => Uint8Array.of(byte % END));
const vocabulary = createVocabulary({ tokens, special: [END], end: [END] });
const lexicon = { vocabulary, markers: new Map(), unused: new Set(), end: [END] };
const encode = (text) => [...Buffer.from(text)];
const GREEDY = { temperature: 0, topK: 0, topP: 1, minP: 0, presencePenalty: 0, frequencyPenalty: 0, repeatPenalty: 1 };

/** Where it may, the model gives the logits up to the ceiling in the wrong order. */
function makeShortlists(model, ceiling) {
  const { decode, logitsFor } = model;
  model.shortlists = 0;
  model.logitsFor = () => logitsFor().map((logit) => (logit <= model.ceiling ? -1 - logit + ceiling : logit));
  model.decode = (batch, position, options) => {
    model.ceiling = options.mayShortlist ? ceiling : undefined;
    if (options.mayShortlist) model.shortlists++;
    return decode.call(model, batch, position, options);
  };
}

/** Runs a turn on a model that always likes these characters best, the first of them most. */
async function write(
  likes,
  { schema, sampling, suppressed = [], shouldStop = async () => false, ceiling, ...options } = {},
) {
  const model = new FakeModel();
  // It likes them only slightly, as a model that is sure of nothing does.
  model.logitsFor = () => Float32Array.from(tokens, (_, token) => -(encode(likes).indexOf(token) + 1 || 9) / 10);
  if (ceiling) makeShortlists(model, ceiling);
  const sequence = new Sequence(model);
  const automaton = schema ? compileSchema(schema, { undeclaredKeys: 'forbid' }).automaton : OPEN_AUTOMATON;
  const decoding = new Decoding(lexicon, new Tokenizer(encode, new Map()), {
    automaton,
    stop: [],
    maxTokens: 60,
    caution: cautionFor({}),
    ...options,
  });
  for (const token of [1, ...decoding.tokens]) await sequence.append([token], { outputs: 1 });
  model.passes = 0;
  const sampler = new Sampler(vocabulary.size);
  sampler.start({ ...GREEDY, seed: 1, ...sampling });
  const steps = [];
  const onUpdate = (step) => steps.push(step);
  const predictor = new Predictor(sequence, [1], [...decoding.tokens], shouldStop);
  const { finish } = await writeTurn({
    flags: {},
    review: reviewFor({ prompt: [1], decoding, predictor, flags: {} }),
    predictor,
    sampler,
    decoding,
    suppressed,
    draft: () => [],
    onUpdate,
  });
  const kinds = steps.flatMap((step) => step.tokens.map(({ kind }) => kind));
  return { model, finish, kinds, text: steps.map(({ text }) => text).join('') };
}

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

test('a forced span is read with the token before it, in as few batches as fit, and the last tokens never', async () => {
  const schema = object({ a: { enum: ['1', '2'] }, longer_than_a_batch: { enum: ['3', '4'] } });
  const { text, model, finish, kinds } = await write('24', { schema });
  expect([text, finish]).toEqual(['{"a": "2", "longer_than_a_batch": "4"}', 'end']);
  expect(kinds.filter((kind) => kind !== 'forced')).toEqual(['corrected', 'free', 'corrected']);
  const read = Buffer.from(model.values.slice(1)).toString();
  expect(read).toBe('{"a": "2", "longer_than_a_batch": "4"');
  // The model is asked about each of the seven other bytes in and beside the values.
  expect(model.passes).toBeLessThanOrEqual(Math.ceil('"longer_than_a_batch": '.length / model.batchSize) + 8);
});

test('penalties bind free text, and never a value', async () => {
  const sampling = { frequencyPenalty: 0.06 };
  expect((await write('ab', { sampling, maxTokens: 5 })).text).toBe('aabab');
  expect((await write('ab', { sampling, schema: { type: 'string', maxLength: 5 } })).text).toBe('"aaaaa"');
});

test('shortlists serve free text, change no token, and stop when they do not pay', async () => {
  const counts = async (likes, options) => {
    const { text, model } = await write(likes, { maxTokens: 9, ...options });
    return [text, model.shortlists, model.passes];
  };
  expect(await counts('ab', { ceiling: -0.15 })).toEqual(['aaaaaaaaa', 8, 8]);
  expect(await counts('ab', { ceiling: -0.05 })).toEqual(['aaaaaaaaa', 1, 9]);
  expect(await counts('ab', { ceiling: -0.15, suppressed: encode('a') })).toEqual(['bbbbbbbbb', 1, 9]);
  expect((await counts('ab', { ceiling: -0.15, schema: { type: 'string', maxLength: 5 } })).slice(0, 2)).toEqual([
    '"aaaaa"',
    0,
  ]);
});

test('a suppressed token comes only where the mask allows no other', async () => {
  const suppressed = encode('ac');
  expect((await write('ab', { suppressed, maxTokens: 2 })).text).toBe('bb');
  expect((await write('ab', { suppressed, schema: { enum: ['a', 'c'] } })).text).toBe('"a"');
});

test('an empty mask fails by its own name, and not as a fault of the engine', async () => {
  // The vocabulary has only ASCII.
  await expect(write('a', { automaton: compileGrammar(literal('aé')) })).rejects.toMatchObject({
    code: 'unsupported-model',
    message: expect.stringContaining('The mask is empty'),
  });
});

test('an abort is noticed before the next pass', async () => {
  const { finish, text, model } = await write('a', { shouldStop: async () => true });
  expect([finish, text, model.passes]).toEqual(['aborted', 'a', 0]);
});
