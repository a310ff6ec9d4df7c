/**
 * The line between the chat and whatever runs a model. Everything in src/run works through `Engine`, which takes a
 * rendered prompt and an automaton, and gives text back. One engine talks to the model's worker, and the other follows
 * a test's script.
 */

import type { ToolmaskError } from '../errors.js';
import type { Automaton } from '../mask/layout.js';
import type { UnmetValue } from '../plan/read/unmet-value.js';
import type { PromptPart } from '../template/messages.js';
import type { Stream } from './async/stream.js';
import type { Choice, ChoiceQuestion, Lesson } from './learn/lesson.js';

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
  /** Set if the text was a loop (`repetition`), or the model meant a value or a tool that is not allowed. */
  error?: ToolmaskError;
}

/**
 * The text of one turn as it is written, markers included. An abort ends it with no error. A fault rejects `result`,
 * and is thrown from a loop over the text.
 */
export type Generation = Stream<string, GenerateResult>;

/** How far the model has read a prompt, in tokens. `done` includes the cached ones. */
export interface ReadingProgress {
  done: number;
  total: number;
  /** Set while the model reads a chat's examples. The counts are then of those. */
  learning?: true;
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
}

/** @internal How an engine is to decode one turn. */
export interface DecodingFlags {
  /** A turn ends where the model is sure of a value that the mask bans. With this, it does for a tool's name too. */
  readonly refusesNames: boolean;
  /** A turn also ends at a listed title that the prompt's last message does not seem to ask for. */
  readonly checksChoices: boolean;
  /** Free text gets its chances too, since it may turn out to be the start of a call. */
  readonly weighsProse: boolean;
  /** A call takes the likeliest token wherever the model is sure, whatever the temperature. */
  readonly isGreedyInCalls: boolean;
}

/** @internal The options that are an engine's to apply. */
export type EngineOptions = Omit<GenerateOptions, 'onToken'> & { signal: AbortSignal; flags: DecodingFlags };

/** @internal What one step of a request has added. */
export interface EngineOutput {
  readonly tokens: readonly TokenReport[];
  /** How likely the model found each token, with no mask. */
  readonly chances: readonly number[];
  /** Whole characters, with control tokens by their spelling, and never the end token. */
  readonly text: string;
  /** The request's totals so far. */
  readonly usage: Usage;
  /** While the prompt is read: how many of its tokens the model has. */
  readonly read?: number;
  /** While examples are read: how many of them the model knows. */
  readonly learnt?: ReadingProgress;
}

/** @internal Why an engine stopped writing. */
export interface Ending {
  readonly finish: GenerateResult['finish'];
  /** What the model meant, if the turn ended at a value or a name that was refused. */
  readonly unmet?: UnmetValue;
}

/** @internal */
export interface EnginePrepareOptions {
  /** Set if the result is to be stored: the time at which the app asked for that. A later removal cancels it. */
  readonly storeSince?: number;
  readonly lesson?: Lesson;
  readonly signal: AbortSignal;
  onProgress?(progress: ReadingProgress): void;
}

/** What a chat needs in order to run a model. An engine serves its requests one at a time, in order. */
export interface Engine {
  readonly contextSize: number;
  /** Aborted, with a `ToolmaskError` as its reason, once the engine is disposed of (code `disposed`) or has died. */
  readonly closed: AbortSignal;
  /** The bytes that an image's URL gives now. An engine without this takes only URLs. */
  readonly readImage?: (url: string) => Promise<Blob>;
  /** @internal Lets the page draw and take input between two long steps. */
  pause?(): Promise<void>;
  countTokens(prompt: EnginePrompt): Promise<number>;
  /** @internal Learns, and reads the start of a later prompt, whenever no other request waits. An abort resolves it early. */
  prepare(prompt: EnginePrompt, options: EnginePrepareOptions): Promise<Usage>;
  /**
   * @internal Learns what it must, and says which tool the turn needs. Gives undefined after an abort. An engine without
   * this leaves the choice to what it writes.
   */
  readonly choose?: (
    prompt: EnginePrompt,
    question: ChoiceQuestion,
    signal: AbortSignal,
    onProgress: (progress: ReadingProgress) => void,
  ) => Promise<Choice | undefined>;
  /**
   * @internal Writes one turn. An abort resolves it as `'aborted'`. It rejects only with a `ToolmaskError`, such as
   * `context-overflow`. The `stop` option is the caller's to apply.
   */
  generate(turn: EngineTurn, options: EngineOptions, onOutput: (output: EngineOutput) => void): Promise<Ending>;
}
