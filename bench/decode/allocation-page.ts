// In the page: runs the worker's own mask and sampler over a real vocabulary, between readings of the heap's size.
import { compileSchema } from '../../src/automaton/compile-schema.js';
import { readGguf } from '../../src/store/gguf/read-gguf.js';
import { Decoding } from '../../worker/decode/decoding.js';
import { Sampler } from '../../worker/decode/sampler.js';
import { samplingOf } from '../../worker/load/model-facts.js';
import { TokenTable } from '../../worker/tokens/token-table.js';
import { Tokenizer } from '../../worker/tokens/tokenizer.js';

declare function getV8Statistics(): { new_space_live_bytes: number };

/** One figure for each step of a turn. */
export interface StepCosts {
  /** The bytes allocated by penalties, a pick and its check. */
  readonly pick: number[];
  /** By making the whole mask, and a pick under it. */
  readonly wholeMask: number[];
  /** By a function that does allocate, to show that the measurement can fail. */
  readonly control: number[];
  readonly pickMilliseconds: number[];
}

const REPEATS = 10;
const WARM_UP_TURNS = 3;
const stop = {
  type: 'object',
  properties: { unit: { enum: ['km', 'miles'] }, length: { type: 'integer', maximum: 500, minimum: 1 } },
};
const SCHEMA = {
  type: 'object',
  properties: {
    title: { type: 'string', minLength: 40, maxLength: 80 },
    day: { type: 'string', format: 'date' },
    stops: { type: 'array', items: stop, minItems: 3, maxItems: 3 },
  },
  required: ['title', 'day', 'stops'],
} as const;

export async function measure(modelUrl: string): Promise<StepCosts> {
  const metadata = await readGguf(await (await fetch(modelUrl)).blob());
  const end = [Number(metadata['tokenizer.ggml.eos_token_id'])];
  const lexicon = new TokenTable(metadata, '').toLexicon({ end, bos: undefined });
  const { automaton } = compileSchema(SCHEMA, { undeclaredKeys: 'forbid' });
  const sampler = new Sampler(lexicon.vocabulary.size);
  const logits = new Float32Array(lexicon.vocabulary.size);

  function turn(seed: number): StepCosts {
    const costs: StepCosts = { pick: [], wholeMask: [], control: [], pickMilliseconds: [] };
    // With a tokeniser that gives nothing, no token is forced, so every step is sampled.
    const decoding = new Decoding(lexicon, new Tokenizer(() => [], new Map()), { automaton, stop: [], maxTokens: 200 });
    sampler.start({ ...samplingOf({}), seed, presencePenalty: 0.01 });
    const pick = (): void => {
      decoding.inProse();
      sampler.penalise(logits);
      decoding.allows(sampler.pick(logits, decoding.tokens.length));
    };
    const pickUnderMask = (): number => sampler.pick(logits, decoding.tokens.length, decoding.mask());
    while (!decoding.finish) {
      for (let token = 0; token < logits.length; token++)
        logits[token] = 4 * (Math.random() + Math.random() + Math.random());
      costs.pick.push(bytesPerCall(pick));
      costs.pickMilliseconds.push(millisecondsPerCall(pick));
      costs.wholeMask.push(bytesPerCall(pickUnderMask));
      costs.control.push(bytesPerCall(() => Object.assign(globalThis, { kept: { seed } })));
      const token = pickUnderMask();
      sampler.count(token);
      decoding.accept(token, 'corrected');
    }
    return costs;
  }

  for (let seed = 0; seed < WARM_UP_TURNS; seed++) turn(seed);
  return turn(WARM_UP_TURNS);
}

/** This is timed apart from the bytes, since a reading of the heap takes far longer than a pick. */
function millisecondsPerCall(run: () => unknown): number {
  const start = performance.now();
  for (let call = 0; call < REPEATS; call++) run();
  return (performance.now() - start) / REPEATS;
}

function bytesPerCall(run: () => unknown): number {
  const grown = (count: number): number => {
    // A collection shrinks the space, so such a reading is taken again.
    for (;;) {
      const before = getV8Statistics().new_space_live_bytes;
      for (let call = 0; call < count; call++) run();
      const bytes = getV8Statistics().new_space_live_bytes - before;
      if (bytes >= 0) return bytes;
    }
  };
  const least = (count: number): number => Math.min(grown(count), grown(count));
  return (least(REPEATS) - least(0)) / REPEATS;
}
