/**
 * The instruction set of the machine that matches text. Import it as `Op`, so that its names read `Op.LITERAL`.
 *
 * A program is one Int32Array, and an address is an index into it. An instruction is a run of numbers: its opcode, the
 * address of the instruction that follows it, and then its operands.
 *
 *     code[pc]   code[pc + NEXT]   code[pc + 2] …
 *     opcode     next address      operands
 *
 * Each opcode below is followed by the offsets of its operands, so `code[pc + Op.LITERAL_LENGTH]` is the length of the
 * literal at `pc`. Every array and object runs in a stack frame (see matcher/frames.ts), which counts its members and
 * has a "seen" bit for each declared key or listed item. Members that it must have, such as required keys and the items
 * that `contains` asks for, are "owed".
 */

/** The offset, in every instruction, of the address at which the program goes on. */
export const NEXT = 1;
export const FIRST_OPERAND = 2;

/** The text is complete. */
export const END = 0;

/** Reads fixed bytes, which the instruction holds one to a number. */
export const LITERAL = 1;
export const LITERAL_LENGTH = 2;
export const LITERAL_BYTES = 3;

/** Has the operands of LITERAL and reads the same bytes, or else the one control token that is spelt so. */
export const MARKER = 2;

/** Reads the characters of a regular language. */
export const TEXT = 3;
/** An index into the automaton's `texts`. ASCII and NUMBER have this operand too. */
export const TABLE = 2;
/** A quoting from layout.ts. The instruction reads the closing quote. RAW text may end wherever its table accepts. */
export const TEXT_QUOTING = 3;
export const TEXT_MIN_LENGTH = 4;
export const TEXT_MAX_LENGTH = 5;
/** 1 if the text must differ from each earlier such text in its frame. */
export const TEXT_DISTINCT = 6;
/** No character is begun once this many tokens are accepted. This is how reasoning is held to a budget. */
export const TEXT_TOKEN_BUDGET = 7;
/** 1 if the text is an answer or reasoning, and no part of a value or a call. */
export const TEXT_PROSE = 8;

/** Reads raw text of a language that is all ASCII. It is quicker than TEXT, and is mostly used for whitespace. */
export const ASCII = 4;
/** Whatever follows the text starts with this byte or a greater one. */
export const ASCII_LEAST_FOLLOWER = 3;

/** Goes on at NEXT, and also at each of its other targets. With no others it is a plain jump. */
export const FORK = 5;
export const FORK_COUNT = 2;
export const FORK_TARGETS = 3;

/** Goes on at NEXT, where every spelling is allowed. A look ahead goes on at the usual spelling instead. */
export const PREFER = 6;
export const PREFER_USUAL = 2;

/** Pushes a frame and runs the subroutine of a value, which returns to NEXT. */
export const CALL = 7;
export const CALL_TARGET = 2;
/** How many 32-bit words of seen bits the frame needs. */
export const CALL_SEEN_WORDS = 3;

export const RETURN = 8;

/** Counts one more member of the array or object. */
export const ADD_MEMBER = 9;
/** 1 if the member is one of those owed. */
export const MEMBER_IS_OWED = 2;
/** The seen bit to set, or NO_BIT. */
export const MEMBER_SEEN_BIT = 3;
export const NO_BIT = -1;

/** Reads a number whose significant digits are in the language of TABLE. */
export const NUMBER = 10;
/** The most digits before the point. */
export const NUMBER_WHOLE_DIGITS = 3;
/** The most zeros straight after the point. */
export const NUMBER_LEADING_ZEROS = 4;

// The rest are guards. A guard reads no byte, and lets a thread through to NEXT only if its condition holds. Guards
// stand before the first byte of a choice, so that the machine never starts what it could not finish.

/** Some seen bit in a range is still clear, so one of the keys or items behind this guard may still be written. */
export const IF_UNSEEN = 11;
export const UNSEEN_FIRST_BIT = 2;
export const UNSEEN_END_BIT = 3;

/** A key is absent, or the key that it needs is present, as `dependentRequired` asks. Both are given as seen bits. */
export const IF_NEED_MET = 12;
export const NEEDING_BIT = 2;
export const NEEDED_BIT = 3;

/** Nesting is under its limit. */
export const IF_SHALLOW = 13;

/** Some owed member is not written yet. */
export const IF_OWING = 14;
/** An optional member still fits beside the owed ones. */
export const IF_ROOM = 15;
/** Some member may follow: either IF_OWING or IF_ROOM holds. */
export const IF_OWING_OR_ROOM = 16;
/** The container may close: every owed member is written, and there are enough members in all. */
export const IF_COMPLETE = 17;
/** For these four guards, how many members the container owes from the start. */
export const OWED = 2;
export const MAX_MEMBERS = 3;
/** Takes the place of MAX_MEMBERS once nesting is at its limit, so that a recursive value must come to an end. */
export const MAX_MEMBERS_WHEN_DEEP = 4;
export const MIN_MEMBERS = 3;

/**
 * Holds only for a walk that asks what an array's bounds rule out: the comma after its last item, or a bracket that comes
 * too soon. No mask has what lies behind it.
 */
export const IF_PAST_BOUNDS = 18;
