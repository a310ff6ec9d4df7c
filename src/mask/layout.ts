/**
 * An automaton says which texts a model may write. It is a program for a small machine that reads bytes and has a stack
 * (instructions.ts lists the instructions), together with a table for each regular language that the program uses.
 * src/automaton writes automata, and matcher/ runs them.
 *
 * An automaton is plain data that knows no vocabulary, so it is compiled on the page and posted to the worker.
 */

/**
 * A compiled schema or turn, for `createMatcher`. It is opaque and cloneable, and valid within one version of the
 * package.
 */
export interface Automaton {
  /** Whether a control token may pass wherever the text may end, as it may in a plain chat. */
  readonly open: boolean;
  /** @internal The spellings of the control tokens that do not pass, even in an open automaton. */
  readonly openExcept: readonly string[];
  /** @internal The program. */
  readonly code: Int32Array;
  /** @internal The address of its first instruction. */
  readonly start: number;
  /** @internal */
  readonly texts: readonly TextTable[];
  /** @internal They are in the order of their addresses. */
  readonly slots: readonly Slot[];
}

export type Scalar = string | number | boolean | null;

/** A tool's name, a declared key, a value that must be one of a list, or any other string or number. */
export type SlotKind = 'name' | 'key' | 'listed' | 'open';

/** One way to write a string. Raw text may have nothing around it. */
export interface Quotes {
  readonly open: string;
  readonly close: string;
  readonly quoting: number;
  /** For raw text with nothing around it, the tag that comes after it. */
  readonly until?: string;
}

/** A stretch of the program that reads one scalar. It tells an engine where the model's words carry meaning. */
export interface Slot {
  readonly kind: SlotKind;
  /** A thread whose address is from `start` up to `end` has read some of the scalar, or has just read all of it. */
  readonly start: number;
  readonly end: number;
  /** The values that the schema lists for the slot, in the schema's order. */
  readonly listed: readonly Scalar[];
  /** Whether those are candidates that the prompt does not show, of which the model gets the likeliest. */
  readonly hasCandidates?: boolean;
  /**
   * The ways to write a string here, the usual one first. There are none if the slot takes no string or a bare name.
   */
  readonly quotes: readonly Quotes[];
}

/** Stands for "no bound" wherever the program or a table holds a count. */
export const UNBOUNDED = 0x3fffffff;

/** In a number's table, the character that stands for the power 0. The other powers lie on either side of it. */
export const POWER_ZERO = 2000;

// A quoting says which escapes a text has. Its low byte is the closing quote, and RAW text has no quote and no escapes.
export const RAW = 0;
export const JSON_QUOTED = 0x22;
export const PYTHON_DOUBLE_QUOTED = 0x122;
export const PYTHON_SINGLE_QUOTED = 0x127;

/**
 * A regular language, as a deterministic automaton over code points. Acceptance can be reached from each of its states.
 *
 * `states` holds one record for each state, and a state is named by its record's offset, so 0 is the start:
 *
 *     SHORTEST  LONGEST  FLAGS  EDGE_COUNT  (first code point, last code point, target state) …
 */
export interface TextTable {
  readonly states: Int32Array;
  /** How much of all text the language takes, from REFUSES_SOME up to ACCEPTS_ALL. */
  readonly breadth: number;
  /** The most characters that any state needs to reach acceptance. */
  readonly farthest: number;
  /** Names the language and the way it is quoted, so that matchers share its masks. Empty if they are not worth keeping. */
  readonly key: string;
  /** For raw text, the bytes that may come straight after it. */
  readonly followers: Uint8Array;
}

/** The fewest characters from here to acceptance: 0 in an accepting state. */
export const SHORTEST = 0;
/** The most characters from here to acceptance, or UNBOUNDED. */
export const LONGEST = 1;
export const FLAGS = 2;
export const EDGE_COUNT = 3;
/** Where the edges start. They are sorted and disjoint. */
export const EDGES = 4;
export const EDGE_SIZE = 3;

/** A flag: so many characters may come next that a walk would cover much of the vocabulary. */
export const BROAD = 1;
/** A flag: any run of ASCII letters and digits may come next. */
export const TAKES_WORDS = 2;

// A language's breadth tells the matcher whether the masks of shortcuts/string-slices.ts hold for it.
/** Some character is refused somewhere. */
export const REFUSES_SOME = 0;
/** Any text is the start of an accepted one. */
export const COMPLETES_ALL = 1;
/** Any text is accepted, but for some that are empty or end in an ASCII letter or digit, such as declared keys. */
export const ACCEPTS_ALL_BUT_WORDS = 2;
export const ACCEPTS_ALL = 3;
