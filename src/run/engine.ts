import type { Automaton } from '../mask/layout.js';
import type { PromptPart } from '../template/messages.js';

/** Token counts. `promptTokens` includes the cached ones, and `generatedTokens` the forced ones. */
export interface Usage {
  promptTokens: number;
  cachedTokens: number;
  generatedTokens: number;
  forcedTokens: number;
}

export interface TokenReport {
  /** Empty while a character is incomplete. */
  text: string;
  /** `'corrected'`: the mask banned the model's first pick. `'forced'`: there was no choice, so nothing was sampled. */
  kind: 'free' | 'corrected' | 'forced';
}

export interface GenerateOptions {
  /** The most tokens that one turn may take. */
  maxTokens?: number;
  temperature?: number;
  seed?: number;
  signal?: AbortSignal;
  /** `false` turns the mask and forcing off. Calls are still validated. */
  constrain?: boolean;
  /** Called for each generated token. */
  onToken?: (token: TokenReport) => void;
}

export interface GenerateResult {
  /** `'length'`: `maxTokens` or the context ran out. */
  finish: 'end' | 'length' | 'aborted';
  usage: Usage;
}

/** What an engine needs of a turn. */
export interface EngineTurn {
  readonly parts: readonly PromptPart[];
  /** Markers that end the turn as an end token does. They are not passed on as text. */
  readonly stop: readonly string[];
  readonly automaton: Automaton;
  /** The URL of the image for each `<__media__>` marker in the parts that are not literal, in order. */
  readonly images: readonly string[];
}

/** What the managed loop needs of a model. Requests queue. */
export interface Engine {
  readonly contextSize: number;
  /** Aborted, with a `ToolmaskError` as its reason, once the engine is disposed of (code `disposed`) or has died. */
  readonly closed: AbortSignal;
  countTokens(turn: EngineTurn): Promise<number>;
  /**
   * Streams whole characters to `onText`, control tokens by their spelling, and never the end token. An abort resolves
   * as `'aborted'`. It rejects only with a `ToolmaskError`, such as `context-overflow`.
   */
  generate(turn: EngineTurn, options: GenerateOptions, onText: (text: string) => void): Promise<GenerateResult>;
}
