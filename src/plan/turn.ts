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
  /** @internal Set if the turn may call a tool. */
  readonly steering?: Steering<TurnReader>;
  createReader(): TurnReader;
}

/** @internal A call to each tool, as the model would write it straight after the prompt. */
export interface SampleCalls {
  readonly calls: readonly string[];
  /** The model would reason first, so each of them starts by closing an empty block of reasoning. */
  readonly skipsReasoning: boolean;
}

/** @internal What it takes to choose a turn's tool before the turn is written. */
interface Steering<TurnReader> {
  sampleCalls(): SampleCalls;
  /** The same turn, with no call, or with a first call only to this tool. With `isDue`, that call must be made. */
  holdTo(name: string | null, isDue: boolean): Turn<TurnReader>;
}
