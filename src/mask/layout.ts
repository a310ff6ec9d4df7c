/**
 * The layout of an automaton: a program for a small pushdown machine that reads bytes, and the tables of the regular
 * languages that it uses. It is plain data, independent of any vocabulary.
 */

/** Opaque and cloneable. It is valid within one version of the package. */
export interface Automaton {
  /** Wherever the text may end, a control token may pass too. */
  readonly open: boolean;
  /** @internal The spellings of the control tokens that do not pass, even so. */
  readonly openExcept: readonly string[];
  /** @internal */
  readonly code: Int32Array;
  /** @internal */
  readonly start: number;
  /** @internal */
  readonly texts: readonly TextTable[];
  /** @internal In the order of their addresses. */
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
}

/** A stretch of the program that reads one scalar. It tells an engine where the model's words carry meaning. */
export interface Slot {
  readonly kind: SlotKind;
  /** A thread whose address is from `start` up to `end` has read some of the scalar, or has just read all of it. */
  readonly start: number;
  readonly end: number;
  /** In the schema's order. */
  readonly listed: readonly Scalar[];
  /** The usual ones come first. There are none if the slot takes no string, or a name with nothing around it. */
  readonly quotes: readonly Quotes[];
}

/** Stands for "no bound" wherever the program or a table holds a count. */
export const UNBOUNDED = 0x3fffffff;

/** In a number's table, the character that stands for the power 0. The other powers lie on either side of it. */
export const POWER_ZERO = 2000;

// A quoting's low byte is its closing quote.
export const RAW = 0;
export const JSON_QUOTED = 0x22;
export const PYTHON_DOUBLE_QUOTED = 0x122;
export const PYTHON_SINGLE_QUOTED = 0x127;

/** A deterministic automaton over code points. From each of its states, acceptance can be reached. */
export interface TextTable {
  /** One record for each state. A state is named by its record's offset, and 0 is the start. */
  readonly states: Int32Array;
  readonly breadth: number;
  /** The greatest SHORTEST. */
  readonly farthest: number;
  /** Names the language and the way it is quoted, so that matchers share its masks. Empty if they are not worth keeping. */
  readonly key: string;
  /** For raw text, the bytes that may come straight after it. */
  readonly followers: Uint8Array;
}

/** The fewest characters from here to acceptance: 0 in an accepting state. */
export const SHORTEST = 0;
/** The most, or UNBOUNDED. */
export const LONGEST = 1;
export const FLAGS = 2;
export const EDGE_COUNT = 3;
/** Sorted, disjoint edges: first code point, last code point, target. */
export const EDGES = 4;
export const EDGE_SIZE = 3;

/** So many characters lead on that a walk would cover much of the vocabulary. */
export const BROAD = 1;
/** Any run of ASCII letters and digits can follow. */
export const TAKES_WORDS = 2;

// The breadth of a language says how much of the vocabulary's precomputed string masks holds for it.
export const REFUSES_SOME = 0;
/** Any text can still be completed. */
export const COMPLETES_ALL = 1;
/** Any text is accepted, but for some that are empty or end in an ASCII letter or digit, such as declared keys. */
export const ACCEPTS_ALL_BUT_WORDS = 2;
export const ACCEPTS_ALL = 3;
