/**
 * A schema's `pattern` is needed in two ways. The mask needs its whole language, to know at each character what may
 * follow, and the validator needs to test a text against it. `RegExp` gives no language, and can take exponential time
 * on a test, so it is used only to check the syntax.
 *
 * The source is put in JavaScript's dialect (dialects.ts) and parsed (parse-pattern.ts). The tree is then compiled to a
 * deterministic automaton (compile-pattern.ts and surrogates.ts). A pattern that is not regular or is too large has
 * none: the mask leaves it to the validator, which tests it in bounded time (backtrack.ts).
 */
import { LIMITS } from '../../limits.js';
import { currentAllowance } from '../language/allowance.js';
import { type Language, matches } from '../language/language.js';
import { anyOf } from '../language/operations.js';
import { overlap } from '../language/ranges.js';
import { memoise } from '../memo.js';
import { backtrack } from './backtrack.js';
import { BeyondMask, PatternCompiler } from './compile-pattern.js';
import { toJavaScript } from './dialects.js';
import { type Alternatives, parsePattern } from './parse-pattern.js';
import { overScalars } from './surrogates.js';

/** The texts of a language whose length, in code points, is within bounds. */
export interface BoundedText {
  readonly language: Language;
  readonly min: number;
  readonly max: number;
}

/** As in Rust, this start turns Unicode off. The rest is then read exactly as a `RegExp` without the `u` flag. */
const WITHOUT_UNICODE = /^\(\?[ims]*-u\)/;
/** Groups that set flags. They are ours to read, since `RegExp` knows none or only some. Escapes and classes are passed over. */
const FLAG_GROUPS = /(\\.|\[(?:\\.|[^\]\\])*\])|\(\?(?=[imsu-])[imsu]*(?:-[imsu]+)?([:)])/gs;

/** Enough for an everyday pattern, however little its job has left. */
const LEAST_WORK = 5000;
/** A test earns these steps for each character, so that many long texts do not use up the allowance between them. */
const STEPS_PER_CHARACTER = 10;

/** A regular expression as JSON Schema reads it: ECMA-262, and not anchored. */
export class Pattern {
  /** The source, as a message shows it. */
  readonly shown: string;
  private readonly unicode: boolean;
  private readonly tree: Alternatives;
  private compiled: Language | undefined;
  /** The greatest allowance with which compiling has failed. It is not tried again with less. */
  private failedWith = 0;

  /** Throws if `source` is not a regular expression, or is nested too deeply to read. */
  constructor(source: string) {
    this.shown = source.replace(WITHOUT_UNICODE, (start) => start.replace('-u', '').replace('(?)', ''));
    this.unicode = !WITHOUT_UNICODE.test(source);
    const body = this.unicode ? toJavaScript(source) : source;
    const plain = body.replace(FLAG_GROUPS, (_, other, end) => other ?? (end === ':' ? '(?:' : ''));
    const native = new RegExp(plain, this.unicode ? 'u' : '');
    // The empty alternative matches at once, and the match has a place for each group.
    const groups = /\\[1-9k]/.test(plain) ? new RegExp(`|${plain}`, native.flags).exec('') : null;
    this.tree = parsePattern(body, this.unicode, groups ? groups.length - 1 : 0);
  }

  /** The texts that match, or undefined if the mask cannot follow them, or the job has too little work left to find out. */
  get language(): Language | undefined {
    const allowance = currentAllowance();
    const limit = Math.max(allowance.compiling, LEAST_WORK);
    if (this.compiled || limit <= this.failedWith) return this.compiled;
    const compiler = new PatternCompiler(limit);
    this.compiled = this.compileWith(compiler);
    if (!this.compiled) this.failedWith = limit;
    // A pattern that uses up the limit leaves a quarter of it to the next, so that all of them together stay within bounds.
    allowance.compiling -= compiler.work * (this.compiled ? 1 / 4 : 3 / 4);
    return this.compiled;
  }

  /** As `language`, for a pattern of toolmask's own, which takes nothing from the job. */
  get ownLanguage(): Language | undefined {
    this.compiled ??= this.compileWith(new PatternCompiler(LIMITS.patternWork));
    return this.compiled;
  }

  /** As `language`, but `^[a-z]{1,5000}$` and its like become a loop and two bounds, which cost nothing. */
  get bounded(): BoundedText | undefined {
    const [only, other] = this.tree;
    const [start, repeat, end] = !other && only.length === 3 ? only : [];
    if (
      start?.kind === 'start' &&
      end.kind === 'end' &&
      repeat.kind === 'repeat' &&
      repeat.term.kind === 'characters'
    ) {
      const { min, max, term } = repeat;
      // Without `u`, an astral character counts twice, so counting code points is wider only if `min` does not matter.
      const isCounted = this.unicode || min <= 1 || overlap(term.ranges, [[0xd800, 0xdfff]]).length === 0;
      const splitsPairs =
        !this.unicode && term.ranges.some((range) => range.some((code) => code >= 0xd800 && code <= 0xffff));
      if (isCounted && !splitsPairs) return { language: anyOf(term.ranges), min, max };
    }
    const { language } = this;
    return language && { language, min: 0, max: Infinity };
  }

  /**
   * Tests a text, and never with `RegExp`, which can backtrack for ever. It is false once the allowance has run out.
   */
  test(text: string): boolean {
    if (this.compiled && text.isWellFormed()) return matches(this.compiled, text);
    const allowance = currentAllowance();
    if (allowance.testing >= 0) allowance.testing += STEPS_PER_CHARACTER * text.length;
    return allowance.testing >= 0 && backtrack(this.tree, text, this.unicode, allowance);
  }

  /** Gives undefined if the mask cannot follow the pattern. A RangeError means that it is nested too deeply. */
  private compileWith(compiler: PatternCompiler): Language | undefined {
    try {
      return overScalars(compiler.search(this.tree), this.unicode);
    } catch (error) {
      if (error instanceof BeyondMask || error instanceof RangeError) return undefined;
      throw error;
    }
  }
}

/** The source of a pattern that means what a `RegExp` does, flags and all. */
export function sourceOf({ source, flags, unicode, sticky }: RegExp): string {
  const set = flags.replace(/[^ims]/g, '') + (unicode ? '' : '-u');
  return (set && `(?${set})`) + (sticky ? `(?-m:^)(?:${source})` : source);
}

export function countCodePoints(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}

const recent = memoise<Pattern>(256);

export const patternOf = (source: string): Pattern => recent(source, () => new Pattern(source));
