import type { ToolmaskError } from '../errors.js';
import type { Automaton, SlotKind } from '../mask/layout.js';
import type { UnmetValue, UserRequest } from '../plan/read/unmet-value.js';
import type { PromptPart } from '../template/messages.js';

/** Token counts. `promptTokens` includes the cached ones, and `generatedTokens` the forced ones. */
export interface Usage {
  promptTokens: number;
  cachedTokens: number;
  generatedTokens: number;
  forcedTokens: number;
  /** The passes through the model after the prompt was read. Forced and drafted tokens share one. */
  steps: number;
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
  /** 0 always takes the likeliest token. This and the next three default to the model file's own values. */
  temperature?: number;
  /** Samples among only so many of the likeliest tokens. 0 keeps all. */
  topK?: number;
  /** Samples among the likeliest tokens whose chances add up to this, from 0 to 1. */
  topP?: number;
  /** Leaves out tokens that are less likely than this share of the likeliest, from 0 to 1. */
  minP?: number;
  /** Taken from the logit of each token that the turn's free text already has. It never binds a call or an object. */
  presencePenalty?: number;
  /** The same, for each time that the text has the token. */
  frequencyPenalty?: number;
  /** Ends the answer before the first of these texts. It never binds reasoning, a call or an object. */
  stop?: string | readonly string[];
  seed?: number;
  signal?: AbortSignal;
  /** `false` turns the mask and forcing off. Calls are still validated. */
  constrain?: boolean;
  /** `false` stops the engine from guessing ahead. That changes how many steps a turn takes, and not what it says. */
  drafts?: boolean;
  /** Called for each generated token. */
  onToken?: (token: TokenReport) => void;
}

export interface GenerateResult {
  /** `'length'`: `maxTokens` or the context ran out, or `error` says why the turn was cut off. */
  finish: 'end' | 'length' | 'aborted';
  usage: Usage;
  /** Set, with the code `repetition`, if the text was a loop. */
  error?: ToolmaskError;
  /** @internal Set if the turn was declined. */
  unmet?: UnmetValue;
  /** @internal Set if the turn has `declines`. */
  tokens?: readonly WeighedToken[];
}

/** @internal */
export interface WeighedToken {
  readonly text: string;
  /** How likely the model found the token, with no mask. */
  readonly chance: number;
}

/** How far the model has read a prompt, in tokens. `done` includes the cached ones. */
export interface ReadingProgress {
  done: number;
  total: number;
}

export interface EnginePrompt {
  readonly parts: readonly PromptPart[];
  /** The image for each `<__media__>` marker in the parts that are not literal, in order: its URL, or its bytes. */
  readonly images: readonly (string | Promise<Blob>)[];
}

/** What an engine needs of a turn. */
export interface EngineTurn extends EnginePrompt {
  /** Markers that end the turn as an end token does. They are not passed on as text. */
  readonly stop: readonly string[];
  readonly automaton: Automaton;
  /** @internal In a slot of these kinds, a value that the model means and the mask bans ends the turn. */
  readonly declines?: readonly SlotKind[];
  /** @internal With this, an item of a list that these words speak against ends the turn too. */
  readonly checkAgainst?: UserRequest;
}

/** What the managed loop needs of a model. Requests queue. */
export interface Engine {
  readonly contextSize: number;
  /** Aborted, with a `ToolmaskError` as its reason, once the engine is disposed of (code `disposed`) or has died. */
  readonly closed: AbortSignal;
  /** The bytes that an image's URL gives now. An engine without this takes only URLs. */
  readonly readImage?: (url: string) => Promise<Blob>;
  countTokens(prompt: EnginePrompt): Promise<number>;
  /** Reads the start of a later prompt, whenever no other request waits. An abort resolves it early. */
  prepare(prompt: EnginePrompt, options: { store?: boolean; signal: AbortSignal }): Promise<Usage>;
  /**
   * Streams whole characters to `onText`, control tokens by their spelling, and never the end token. An abort resolves
   * as `'aborted'`. It rejects only with a `ToolmaskError`, such as `context-overflow`. The `stop` option is the
   * caller's to apply.
   */
  generate(
    turn: EngineTurn,
    options: GenerateOptions,
    onText: (text: string) => void,
    onProgress?: (progress: ReadingProgress) => void,
  ): Promise<GenerateResult>;
}
