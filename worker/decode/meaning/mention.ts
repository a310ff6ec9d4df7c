/**
 * Where a conversation speaks of the marker that opens a call, a model repeats it in its answer, as in `the <tool_call>
 * tag`. That would commit it and the mask to a call that nobody meant.
 */
import type { Item } from '../backend.js';
import { bytesOf, spellingOf, textOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { isMarker } from './ban.js';

/** A call follows the end of a sentence, and not a word or an opening quote. */
const IN_SENTENCE = /(?:[\p{L},] |[ (]["'`])$/u;
/** It does not show, and keeps the marker's spelling from opening a call for the mask and for any reader. */
const WORD_JOINER = '\u2060';
/** Enough for any marker and the characters before it. */
const LOOK_BACK = 64;

/** If `token` would complete a marker that the answer only speaks of, the tokens that do so as text. */
export function asMention(decoding: Decoding, prompt: readonly Item[], token: number): number[] | undefined {
  const { lexicon, tokenizer } = decoding;
  const matcher = decoding.trial();
  if (lexicon.end.includes(token) || !matcher.accept(token) || matcher.inProse()) return undefined;
  const before = decoding.written.slice(-LOOK_BACK);
  const text = before + spellingOf(lexicon.vocabulary, token);
  const startOf = (marker: string): number => text.indexOf(marker, before.length - marker.length + 1);
  const marker = Array.from(lexicon.markers.keys(), bytesOf).find((each) => startOf(each) > 0);
  if (!marker || !IN_SENTENCE.test(textOf(text.slice(0, startOf(marker))))) return undefined;

  const plain = prompt.map((item) =>
    typeof item === 'number' && !isMarker(decoding, item) ? spellingOf(lexicon.vocabulary, item) : ' ',
  );
  if (!plain.join('').includes(marker)) return undefined;
  const rest = textOf(text.slice(before.length, startOf(marker) + marker.length));
  const tokens = tokenizer.literal(rest.slice(0, -1) + WORD_JOINER + rest.slice(-1));
  const asText = decoding.trial();
  return tokens.every((each) => asText.accept(each)) ? tokens : undefined;
}
