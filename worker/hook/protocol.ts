import type { Automaton } from '../../src/mask/layout.js';
import type { Vocabulary } from '../../src/mask/vocabulary.js';
import type { TokenReport } from '../../src/run/engine.js';
import type { PromptPart } from '../../src/template/messages.js';

/** Places in the wasm function table. */
export interface Slots {
  readonly apply: number;
  readonly accept: number;
  readonly tokenize: number;
}

/** What differs between wllama's builds. */
export interface BuildLayout {
  readonly slots: Slots;
  readonly pointerSize: 4 | 8;
  /** Where the defaults of llama.cpp's caches lie in memory. */
  readonly defaultsAddress: number;
}

/** What the hook knows of a model's tokens. */
export interface Lexicon {
  readonly vocabulary: Vocabulary;
  /** The tokens that llama.cpp picks out of text by their spelling, and that users' text must not turn into. */
  readonly markers: ReadonlyMap<string, number>;
  /** Padding. It has a spelling, so that an open automaton lets it pass, but it stands for no text. */
  readonly unused: ReadonlySet<number>;
  readonly end: readonly number[];
  /** The token that starts every prompt, if the model wants one. */
  readonly bos: number | undefined;
}

export interface DecodingOptions {
  readonly automaton: Automaton;
  readonly stop: readonly string[];
  readonly maxTokens: number;
  /** The fewest forced tokens that are worth a new request. */
  readonly minForced: number;
}

/** One sampled token, with the forced ones around it. */
export interface Step {
  readonly tokens: TokenReport[];
  /** What the tokens add to the turn's text. */
  readonly text: string;
  /** `'resume'`: llama.cpp has not seen the forced tokens, so only a new request can go on. */
  readonly next: 'sample' | 'resume' | 'end' | 'length';
}

/** The calls that the worker makes on the engine thread, always between two of wllama's actions. */
export interface Hook {
  holdLifeLock(): Promise<string | undefined>;
  setUp(lexicon: Lexicon): void;
  /** The hooks that llama.cpp has not called yet. */
  unproven(): string[];
  /** Tokenises the parts before, between and after a prompt's images, and counts the tokens. */
  setPrompt(stretches: readonly (readonly PromptPart[])[]): number;
  begin(options: DecodingOptions): void;
}

/** What the engine thread posts, in order with wllama's own messages. */
export type HookEvent =
  | { readonly verb: 'hook.step'; readonly step: Step }
  | { readonly verb: 'hook.failed'; readonly message: string }
  | { readonly verb: 'hook.device-lost'; readonly message: string };

/** Some of the tokens that the hook holds. The last stretch of a prompt goes on with the turn's output so far. */
export interface TokenRange {
  readonly stretch: number;
  /** So many more, of no meaning. */
  readonly padding?: number;
}

const PLACEHOLDER_START = '\uE000';

/** wllama takes a prompt only as a string, so requests hold placeholders, which the tokeniser hook turns into ids. */
export function toPlaceholder(range: TokenRange): string {
  return PLACEHOLDER_START + JSON.stringify(range);
}

export function fromPlaceholder(text: string): TokenRange | undefined {
  return text.startsWith(PLACEHOLDER_START) ? JSON.parse(text.slice(PLACEHOLDER_START.length)) : undefined;
}
