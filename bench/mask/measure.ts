// Runs in Node and in the page. Times are in microseconds.
import type * as XGrammar from '@mlc-ai/web-xgrammar';
import type * as Core from '../../src/core.js';

export interface Work {
  /** Each token's bytes in base64, and as the tokeniser spells it. */
  tokens: string[];
  spellings: string[];
  special: number[];
  end: number[];
  /** `ids` are the tokens of a valid instance. */
  cases: { schema: Record<string, unknown>; ids: number[] }[];
}

export interface Timings {
  /** One time for each set-up of the vocabulary. The first is in code that is not optimised yet. */
  setUps: number[];
  /** Null where the engine refused the schema or its instance. `first` runs from the schema to the first mask. */
  cases: ({ first: number; masks: number[] } | null)[];
}

const SET_UPS = 5;

const since = (start: number): number => 1000 * (performance.now() - start);
const bytesOf = ({ tokens }: Work): Uint8Array[] =>
  tokens.map((token) => Uint8Array.from(atob(token), (byte) => byte.charCodeAt(0)));

export function timeToolmask(core: typeof Core, work: Work): Timings {
  const tokens = bytesOf(work);
  const setUps: number[] = [];
  const [vocabulary] = Array.from({ length: SET_UPS }, () => {
    const start = performance.now();
    const made = core.createVocabulary({ tokens, special: work.special, end: work.end });
    setUps.push(since(start));
    return made;
  });
  const mask = new Uint32Array(Math.ceil(tokens.length / 32));
  const cases = work.cases.map(({ schema, ids }) => {
    const start = performance.now();
    const matcher = core.createMatcher(core.compileSchema(schema).automaton, vocabulary);
    matcher.fillMask(mask);
    const timings = { first: since(start), masks: [] as number[] };
    for (const id of ids) {
      if (!matcher.accept(id)) return null;
      const before = performance.now();
      matcher.fillMask(mask);
      timings.masks.push(since(before));
    }
    return timings;
  });
  return { setUps, cases };
}

export async function timeXGrammar(xgrammar: typeof XGrammar, work: Work): Promise<Timings> {
  // Starting its wasm is not part of the vocabulary's set-up.
  (await xgrammar.Grammar.builtinJSONGrammar()).dispose();
  const setUps: number[] = [];
  const compilers: XGrammar.GrammarCompiler[] = [];
  while (setUps.length < SET_UPS) {
    const start = performance.now();
    const info = await xgrammar.TokenizerInfo.createTokenizerInfo(
      work.spellings,
      'byte_level',
      false,
      work.spellings.length,
      work.end,
    );
    compilers.push(await xgrammar.GrammarCompiler.createGrammarCompiler(info, false));
    setUps.push(since(start));
  }
  const [compiler] = compilers;
  const cases: Timings['cases'] = [];
  for (const { schema, ids } of work.cases) {
    const text = JSON.stringify(schema);
    const start = performance.now();
    const grammar = await compiler.compileJSONSchema(text, true).catch(() => undefined);
    const matcher = grammar && (await xgrammar.GrammarMatcher.createGrammarMatcher(grammar));
    await matcher?.getNextTokenBitmask();
    const timings = { first: since(start), masks: [] as number[] };
    for (const id of ids) {
      if (!matcher?.acceptToken(id)) break;
      const before = performance.now();
      await matcher.getNextTokenBitmask();
      timings.masks.push(since(before));
    }
    cases.push(timings.masks.length === ids.length ? timings : null);
    matcher?.dispose();
    grammar?.dispose();
  }
  return { setUps, cases };
}

/** A warmed-up function that takes every step of every case again, and returns their number. */
export function prepareSteps(core: typeof Core, work: Work): () => number {
  const vocabulary = core.createVocabulary({ tokens: bytesOf(work), special: work.special, end: work.end });
  const mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
  const runs = work.cases.map(({ schema, ids }) => ({
    ids,
    matcher: core.createMatcher(core.compileSchema(schema).automaton, vocabulary),
  }));
  function takeUpdates(): number {
    let steps = 0;
    for (let run = 0; run < runs.length; run++) {
      const { matcher, ids } = runs[run];
      matcher.reset();
      for (let at = 0; at < ids.length; at++, steps++) {
        matcher.fillMask(mask);
        if (matcher.allows(ids[at])) matcher.accept(ids[at]);
      }
    }
    return steps;
  }
  for (let round = 0; round < 10; round++) takeUpdates();
  return takeUpdates;
}
