import { memoise } from '../memo.js';
import { type Language, matches } from './language.js';
import { PatternCompiler } from './nfa.js';
import { anyOf } from './operations.js';
import { type Alternatives, BeyondMask, parsePattern } from './pattern-syntax.js';
import { overScalars } from './scalars.js';

/** The texts of a language whose length, in code points, is within bounds. */
export interface BoundedText {
  readonly language: Language;
  readonly min: number;
  readonly max: number;
}

/** A regular expression as JSON Schema reads it: ECMA-262, and not anchored. */
export class Pattern {
  readonly source: string;
  private readonly native: RegExp;
  private compiled: { language: Language | undefined } | undefined;
  private tree: { pattern: Alternatives | undefined } | undefined;

  /** Throws a SyntaxError if `source` is not a regular expression. */
  constructor(source: string) {
    this.source = source;
    this.native = toRegExp(source);
  }

  /** The texts that match, or undefined if the mask cannot follow them. */
  get language(): Language | undefined {
    this.compiled ??= { language: this.compile() };
    return this.compiled.language;
  }

  /** As `language`, but `^[a-z]{1,5000}$` and its like become a loop and two bounds, which cost nothing. */
  get bounded(): BoundedText | undefined {
    const [only = [], other] = this.parse() ?? [];
    const [start, repeat, end] = !other && only.length === 3 && this.native.unicode ? only : [];
    if (
      start?.kind === 'start' &&
      end.kind === 'end' &&
      repeat.kind === 'repeat' &&
      repeat.term.kind === 'characters'
    ) {
      return { language: anyOf(repeat.term.ranges), min: repeat.min, max: repeat.max };
    }
    return this.language && { language: this.language, min: 0, max: Infinity };
  }

  /** The automaton takes linear time, where `RegExp` can backtrack for ever. */
  test(text: string): boolean {
    const bounded = text.isWellFormed() ? this.bounded : undefined;
    if (!bounded) return this.native.test(text);
    const length = countCodePoints(text);
    return length >= bounded.min && length <= bounded.max && matches(bounded.language, text);
  }

  private parse(): Alternatives | undefined {
    this.tree ??= { pattern: this.native.ignoreCase ? undefined : unlessBeyondMask(() => parsePattern(this.native)) };
    return this.tree.pattern;
  }

  private compile(): Language | undefined {
    const tree = this.parse();
    return tree && unlessBeyondMask(() => overScalars(new PatternCompiler().search(tree), this.native.unicode));
  }
}

/** A RangeError means that the pattern is nested too deeply. */
function unlessBeyondMask<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof BeyondMask || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Escapes such as `\-` and `\_` are legal only without `u`. Python's `(?i)` and `(?P<name>` can mean nothing else. */
function toRegExp(source: string): RegExp {
  const flags = source.startsWith('(?i)') ? 'i' : '';
  const body = source
    .slice(flags ? 4 : 0)
    .replace(/\\.|\[(?:\\.|[^\]\\])*\]|\(\?P</gs, (part) => (part === '(?P<' ? '(?<' : part));
  try {
    return new RegExp(body, `${flags}u`);
  } catch {
    return new RegExp(body, flags);
  }
}

export function isRegExp(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

export function countCodePoints(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}

const recent = memoise<Pattern>(256);

export const patternOf = (source: string): Pattern => recent(source, () => new Pattern(source));
