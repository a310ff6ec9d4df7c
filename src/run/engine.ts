/**
 * The line between the chat and whatever runs a model. Everything in src/run works through `Engine`, which takes a
 * rendered prompt and an automaton, and gives text back. One engine talks to the model's worker, and the other follows
 * a test's script.
 */

import type { ToolmaskError } from '../errors.js';
import type { Automaton, SlotKind } from '../mask/layout.js';
import type { UnmetValue, UserRequest } from '../plan/read/unmet-value.js';
import type { PromptPart } from '../template/messages.js';
import type { Stream } from './async/stream.js';

/** Token counts. `promptTokens` includes the cached ones, and `generatedTokens` the forced ones. */
export interface Usage {
  promptTokens: number;
  cachedTokens: number;
  generatedTokens: number;
  forcedTokens: number;
  /** The passes through the model after the prompt was read. Forced and drafted tokens share one. */
  steps: number;
}

/** One generated token, as `onToken` gets it. */
export interface TokenReport {
  /** Empty while a character is incomplete. */
  text: string;
  /** `'corrected'`: the mask banned the model's first pick. `'forced'`: there was no choice, so nothing was sampled. */
  kind: 'free' | 'corrected' | 'forced';
}

/** How one turn is sampled, limited and watched. */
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
  /** Makes sampling repeatable. The default is a random one. */
  seed?: number;
  /** Stops the work. The text so far is kept. */
  signal?: AbortSignal;
  /** `false` turns the mask and forcing off. Calls are still validated. */
  constrain?: boolean;
  /** `false` stops the engine from guessing ahead. That changes how many steps a turn takes, and not what it says. */
  drafts?: boolean;
  /** Called for each generated token. */
  onToken?: (token: TokenReport) => void;
}

/** How a generation ended, and what it cost. */
export interface GenerateResult {
  /** `'length'`: `maxTokens` or the context ran out, or `error` says why the turn was cut off. */
  finish: 'end' | 'length' | 'aborted';
  usage: Usage;
  /** Set, with the code `repetition`, if the text was a loop. */
  error?: ToolmaskError;
  /** @internal Set if the turn was broken off because the model meant a value that the mask bans. See `declines`. */
  unmet?: UnmetValue;
  /** @internal Each token with its chance, from which a call gets its confidence. Set if the turn has `declines`. */
  tokens?: readonly WeighedToken[];
}

/**
 * The text of one turn as it is written, markers included. An abort ends it with no error. A fault rejects `result`,
 * and is thrown from a loop over the text.
 */
export type Generation = Stream<string, GenerateResult>;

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

/** A rendered prompt. */
export interface EnginePrompt {
  /** The prompt's text. In a part that is `literal`, nothing is read as a control token. */
  readonly parts: readonly PromptPart[];
  /** The image for each `<__media__>` marker in the parts that are not literal, in order: its URL, or its bytes. */
  readonly images: readonly (string | Promise<Blob>)[];
}

/** What `model.generate` needs of a turn. A plan's `createTurn` gives one. */
export interface EngineTurn extends EnginePrompt {
  /** Markers that end the turn as an end token does. They are not passed on as text. */
  readonly stop: readonly string[];
  readonly automaton: Automaton;
  /**
   * @internal Where the model means a value that the mask bans, in a slot of one of these kinds, the engine breaks the
   * turn off. Otherwise the mask would have it write some other value, which the user never asked for.
   */
  readonly declines?: readonly SlotKind[];
  /**
   * @internal The user's words. With them, the engine also breaks the turn off at a listed value that they contradict.
   */
  readonly checkAgainst?: UserRequest;
}

/** What a chat needs in order to run a model. An engine serves its requests one at a time, in order. */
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
