import type { Lexicon } from '../tokens/token-table.js';
import type { Item } from './backend.js';
import { type Bytes, spellingOf } from './bytes.js';

/** No template takes more tokens than these to open a message. */
const HEADER_TOKENS = 4;
const MOST_FRAME = 16;

/** The end of a prompt, as far as end tokens show where its messages part. With none, it is the whole prompt. */
export interface LastMessage {
  /** The last message, and the start of the reply. */
  readonly tokens: readonly number[];
  readonly bytes: Bytes;
  /** Those tokens without what the message says. */
  readonly frame: readonly number[];
  /** What stands between the first message, which most often has the tools, and the last. */
  readonly history: Bytes;
  readonly prompt: Bytes;
}

export function lastMessageOf(items: readonly Item[], { vocabulary, end }: Lexicon): LastMessage {
  const all = items.filter((item) => typeof item === 'number');
  const spelt = (some: number[]): Bytes => some.map((token) => spellingOf(vocabulary, token)).join('');
  const ends = all.flatMap((token, index) => (end.includes(token) ? [index] : []));
  const start = (ends.at(-2) ?? -1) + 1;
  const first = Math.min(ends[0] ?? 0, start);
  const tokens = all.slice(start);
  const [bytes, history] = [spelt(tokens), spelt(all.slice(first, start))];
  const frame = [...tokens.slice(0, HEADER_TOKENS), ...all.slice(ends.at(-1) ?? -HEADER_TOKENS).slice(-MOST_FRAME)];
  return { tokens, bytes, frame, history, prompt: spelt(all.slice(0, first)) + history + bytes };
}
