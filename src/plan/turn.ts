import type { Automaton } from '../mask/layout.js';
import type { PromptPart } from '../template/messages.js';
import type { Reader } from './read/reader.js';

/** All that an engine needs to generate one turn, and the reader for what it writes. */
export interface Turn<TurnReader = Reader> {
  readonly prompt: string;
  /** The prompt in parts. A literal part is users' text, and must never be tokenised as a marker. */
  readonly parts: readonly PromptPart[];
  /** Markers that end the turn, besides the model's end tokens. */
  readonly stop: readonly string[];
  /** The URL of the image for each `<__media__>` marker in the parts that are not literal, in order. */
  readonly images: readonly string[];
  readonly automaton: Automaton;
  createReader(): TurnReader;
}
