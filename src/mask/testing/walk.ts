import type { Automaton } from '../layout.js';
import { createMatcher, type Matcher } from '../matcher/matcher.js';
import { tokenBytes, type Vocabulary } from '../vocabulary/vocabulary.js';
import { byteVocabulary } from './vocabularies.js';

const BYTES = byteVocabulary();

/** Whether the mask can write exactly this text. */
export function acceptsText(automaton: Automaton, text: string | number[]): boolean {
  const matcher = createMatcher(automaton, BYTES.vocabulary);
  const bytes = typeof text === 'string' ? new TextEncoder().encode(text) : text;
  return bytes.every((byte) => matcher.accept(byte)) && matcher.accept(BYTES.end);
}

/** Seeded numbers from 0 up to 1. */
export function seededRandom(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}

export function allowedTokens(matcher: Matcher, { size }: Vocabulary): number[] {
  const mask = new Uint32Array(Math.ceil(size / 32)).fill(0xffffffff);
  matcher.fillMask(mask);
  const ids: number[] = [];
  for (let id = 0; id < mask.length * 32; id++) if (mask[id >>> 5] & (1 << id)) ids.push(id);
  return ids;
}

interface WalkOptions {
  maxTokens?: number;
  words?: (string | number[])[];
  special?: string[];
  /** In place of one made from `words` and `special`. */
  vocabulary?: Vocabulary;
  /** Checks at each step that `fillMask` equals `allows` for every token. */
  compare?: boolean;
}

const CLOSERS = new Set(Array.from('"\']},<', (character) => character.charCodeAt(0)));

/** Picks allowed tokens at random, with a taste for those that close something. Throws at a dead end. */
export function randomWalk(
  automaton: Automaton,
  seed: number,
  { maxTokens = 2000, words, special, compare, ...options }: WalkOptions = {},
) {
  const vocabulary = options.vocabulary ?? (words || special ? byteVocabulary({ words, special }) : BYTES).vocabulary;
  const random = seededRandom(seed);
  const matcher = createMatcher(automaton, vocabulary);
  const bytes: number[] = [];
  const text = (fatal: boolean) => new TextDecoder('utf-8', { fatal, ignoreBOM: true }).decode(Uint8Array.from(bytes));
  const { bytes: spelt, offsets } = vocabulary.spellings;
  const closes = (id: number) =>
    CLOSERS.has(spelt[offsets[id]]) || (id >= 256 && vocabulary.size < 1000) || vocabulary.end.includes(id);
  for (let step = 0; step < maxTokens; step++) {
    const allowed = allowedTokens(matcher, vocabulary);
    if (allowed.length === 0) throw new Error(`Dead end after ${JSON.stringify(text(false))}`);
    for (let id = 0, next = 0; compare && id < vocabulary.size; id++) {
      const isMasked = allowed[next] === id;
      if (isMasked) next++;
      if (matcher.allows(id) !== isMasked)
        throw new Error(
          `fillMask and allows differ on [${tokenBytes(vocabulary, id)}] after ${JSON.stringify(text(false))}`,
        );
    }
    const closing = allowed.filter(closes);
    const pool = closing.length > 0 && random() < Math.min(0.2 + step / 400, 0.8) ? closing : allowed;
    const id = pool[Math.floor(random() * pool.length)];
    if (!matcher.accept(id)) throw new Error(`A token in the mask was refused after ${JSON.stringify(text(false))}`);
    if (vocabulary.end.includes(id)) return { text: text(true), finished: true };
    bytes.push(...tokenBytes(vocabulary, id));
  }
  return { text: text(false), finished: false };
}
