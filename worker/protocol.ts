/**
 * What passes between the page and the worker. This file has only types, so the page imports none of the worker's code.
 */
import type { ErrorCode } from '../src/errors.js';
import type { DecodingFlags, Ending, EngineOutput, EngineTurn } from '../src/run/engine.js';
import type { Choice, ChoiceQuestion, Lesson } from '../src/run/learn/lesson.js';
import type { ModelInfo } from '../src/run/model.js';
import type { Progress } from '../src/store/progress.js';
import type { SamplingSettings } from './decode/sampler.js';
import type { Build } from './llama/abi.js';

export interface LoadRequest {
  readonly source: string | Blob;
  readonly projector?: string | Blob;
  /** The page's URL, against which paths resolve. */
  readonly baseUrl: string;
  readonly wasmUrls: Readonly<Record<Build, string>>;
  readonly contextSize?: number;
  readonly device?: 'auto' | 'webgpu' | 'cpu';
  readonly template?: string;
  readonly sha256?: string | readonly string[];
  readonly token?: string;
  readonly hubUrl?: string;
}

export interface Loaded extends Omit<ModelInfo, 'format'> {
  readonly template: { source: string; bosToken: string; eosToken: string; addBos: boolean };
}

export interface LoadedEmbedder {
  readonly dimensions: number;
  readonly stored: boolean;
}

/** A prompt as it crosses to the worker, with the bytes of its images. */
export interface Prompt extends Pick<EngineTurn, 'parts'> {
  readonly images: readonly Blob[];
}

export interface GenerateRequest extends Prompt, Pick<EngineTurn, 'automaton' | 'stop'>, DecodingFlags {
  readonly id: number;
  readonly maxTokens?: number;
  readonly drafts?: boolean;
  /** Only the settings that the app has chosen. */
  readonly sampling: Partial<SamplingSettings>;
}

export interface PrepareRequest extends Prompt {
  readonly id: number;
  /** Set if the result is to be stored: the time at which the app asked for that. */
  readonly storeSince?: number;
  readonly lesson?: Lesson;
}

export interface ChooseRequest extends Prompt, ChoiceQuestion {
  readonly id: number;
}

/** An error on its way to the page. A structured clone of a `ToolmaskError` would lose its code. */
export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
}

/**
 * What the page calls through comlink. A request that has an `id` reports its output under that id, and can be aborted.
 */
export interface WorkerApi {
  load(request: LoadRequest): Promise<Loaded>;
  loadEmbedder(request: LoadRequest): Promise<LoadedEmbedder>;
  /** Gives undefined if it was aborted. */
  embed(request: { id: number; texts: readonly string[] }): Promise<Float32Array[] | undefined>;
  prepare(request: PrepareRequest): Promise<'done' | 'aborted'>;
  /** Gives undefined if it was aborted. */
  choose(request: ChooseRequest): Promise<Choice | undefined>;
  countTokens(prompt: Prompt): Promise<number>;
  generate(request: GenerateRequest): Promise<Ending>;
  abort(id: number): void;
}

/**
 * What the worker says unasked. These events share one channel with comlink's replies, so each arrives before the reply
 * to the call that caused it. A proxied callback would get a channel of its own, and lose that order.
 */
export type WorkerEvent =
  | { readonly event: 'progress'; readonly progress: Progress }
  | { readonly event: 'output'; readonly request: number; readonly output: EngineOutput }
  | { readonly event: 'alive'; readonly lock: string }
  /** The GPU has failed, and the model now runs on the CPU. */
  | { readonly event: 'moved'; readonly loaded: Loaded }
  | { readonly event: 'died'; readonly failure: Failure };
