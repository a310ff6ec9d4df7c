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

// An instruction is its opcode, the address of the one that follows, then its operands.
export const NEXT = 1;
export const A = 2;
export const B = 3;
export const C = 4;

/** The text is complete. */
export const END = 0;
/** Reads the A bytes that start at B. */
export const LITERAL = 1;
/** As LITERAL, but a control token with that spelling does too. */
export const MARKER = 2;
/** Reads characters. Its operands are the TEXT_ offsets below. */
export const TEXT = 3;
/** A quicker raw TEXT for whitespace: the ASCII language of table A. What follows starts with byte B or above. */
export const ASCII = 4;
/** Goes on at NEXT, and also at each of the A addresses that start at B. */
export const FORK = 5;
/** Goes on at NEXT, or at A when looking for the usual spelling. */
export const PREFER = 6;
/** Pushes a frame with B words of seen-key bits, and runs the value at A. */
export const CALL = 7;
export const RETURN = 8;
/** Counts a member of the array or object. It pays off A of the members owed, and sets seen bit B unless that is -1. */
export const TAKE = 9;

// Guards read no byte. They stand before the first byte of a choice, so that the machine never enters a dead end.
/** Some seen bit from A up to B is clear. */
export const UNSEEN = 10;
/** Seen bit A is clear, or seen bit B is set. */
export const NEEDS = 11;
/** Fewer than the A members owed (required keys, items that `contains` asks for) are written. */
export const OWES = 12;
/** An optional member fits beside the A owed: there may be B members, or C once nesting is at its limit. */
export const ROOM = 13;
/** OWES or ROOM holds. */
export const MORE = 14;
/** The A members owed are written, and at least B in all. */
export const FULFILLED = 15;
/** Nesting is under its limit. */
export const SHALLOW = 16;

/** Reads a number whose digits table A takes, with up to B digits before the point and C zeros straight after it. */
export const NUMBER = 17;
/** In a number's table, the character that stands for the power 0. The other powers lie on either side of it. */
export const POWER_ZERO = 2000;

/** An index into `texts`. */
export const TEXT_TABLE = 2;
/** The closing quote, which the instruction reads. RAW text has no quote or escapes, and may end wherever it is whole. */
export const TEXT_QUOTING = 3;
export const TEXT_MIN = 4;
export const TEXT_MAX = 5;
/** 1 if the text must differ from each earlier such text in its frame. */
export const TEXT_DISTINCT = 6;
/** No character is begun once this many tokens are accepted. */
export const TEXT_BUDGET = 7;
/** 1 if the text is an answer or reasoning, and no part of a value or a call. */
export const TEXT_PROSE = 8;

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
export const PARTIAL = 0;
/** Any text can still be completed. */
export const TOTAL = 1;
/** Any text is accepted, but for some that are empty or end in an ASCII letter or digit, such as declared keys. */
export const ALL_BUT_WORDS = 2;
export const ALL = 3;
