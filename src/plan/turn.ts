import type { Automaton } from '../mask/layout.js';
import type { PromptPart } from '../template/messages.js';
import type { Reader } from './read/reader.js';
import type { UserRequest } from './read/unmet-value.js';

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
  /** @internal What the user asked for, against which a listed value is checked. It is set if tools are on offer. */
  readonly request?: UserRequest;
  createReader(): TurnReader;
}
