import { codePointOf, invert, type Ranges, unite } from '../language/ranges.js';
import { ignoringCase, propertyRanges, SHORTHANDS } from './character-classes.js';

export type Alternatives = readonly (readonly Term[])[];

export type Term =
  | { readonly kind: 'characters'; readonly ranges: Ranges }
  | { readonly kind: 'start' | 'end' }
  | { readonly kind: 'group'; readonly body: Alternatives }
  | Lookaround
  | Repeat
  // These occur only in a pattern with a backreference. Group n starts at slot 2n and ends at slot 2n + 1.
  | { readonly kind: 'mark'; readonly slot: number }
  | { readonly kind: 'forget'; readonly from: number; readonly to: number }
  | { readonly kind: 'backreference'; readonly group: () => number; readonly ignoreCase: boolean };

export interface Lookaround {
  readonly kind: 'lookaround';
  readonly behind: boolean;
  readonly negate: boolean;
  readonly body: Alternatives;
}

export interface Repeat {
  readonly kind: 'repeat';
  readonly term: Term;
  readonly min: number;
  readonly max: number;
  readonly lazy: boolean;
}

const CONTROLS: Readonly<Record<string, string>> = { t: '\t', n: '\n', v: '\v', f: '\f', r: '\r', b: '\b' };

const rangesOfAtom = (atom: number | Ranges): Ranges => (typeof atom === 'number' ? [[atom, atom]] : atom);

const group = (...body: Term[][]): Term => ({ kind: 'group', body });

/** Whether the character on one side is, or with `negate` is not, one of these. */
function beside(ranges: Ranges, behind: boolean, negate: boolean): Term {
  return { kind: 'lookaround', behind, negate, body: [[{ kind: 'characters', ranges }]] };
}

/**
 * The structure of a regular expression. `RegExp` has already found it well formed, so nothing is checked again. Flags
 * come from groups such as `(?i)` and `(?i:…)`, and are worked into the terms. `groupCount` is 0 if no group is referred to.
 */
export function parsePattern(source: string, unicode: boolean, groupCount: number): Alternatives {
  const hasBackreference = groupCount > 0;
  /** The name of each capturing group so far, by its number. */
  const groups: (string | undefined)[] = [undefined];
  let position = 0;
  let flags = '';

  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = position;
    const match = token.exec(source);
    if (match) position = token.lastIndex;
    return match;
  }

  function setFlags([, on, off = '']: RegExpExecArray): void {
    flags = [...flags, ...on].filter((flag) => !off.includes(flag)).join('');
  }

  /**
   * Reads up to the end of a group. The mask compiles a lookahead as if it stood at the start of the text, so in one
   * that does not, `mayAnchor` is false and `^` becomes a lookbehind.
   */
  function alternatives(mayAnchor: boolean, modifiers?: RegExpExecArray): Alternatives {
    const outerFlags = flags;
    if (modifiers) setFlags(modifiers);
    const all: Term[][] = [[]];
    while (position < source.length && !take(/\)/y)) {
      const switched = take(/\(\?(\w*)(?:-(\w+))?\)/y);
      const firstGroup = groups.length;
      if (switched) setFlags(switched);
      else if (take(/\|/y)) all.push([]);
      else all[all.length - 1].push(repeated(term(mayAnchor), firstGroup));
    }
    flags = outerFlags;
    return all;
  }

  function term(mayAnchor: boolean): Term {
    const start = position;
    if (take(/\(/y)) return bracketed(mayAnchor, start);
    const byLine = flags.includes('m');
    if (take(/\^/y))
      return byLine || !mayAnchor ? beside(byLine ? SHORTHANDS.any : invert([]), true, true) : { kind: 'start' };
    if (take(/\$/y)) return byLine ? beside(SHORTHANDS.any, false, true) : { kind: 'end' };
    const boundary = take(/\\[bB]/y);
    if (boundary) {
      const sides = (isAfterWord: boolean): Term[] => [
        beside(SHORTHANDS.w, true, !isAfterWord),
        beside(SHORTHANDS.w, false, isAfterWord === (boundary[0] === '\\b')),
      ];
      return group(sides(true), sides(false));
    }
    const ignoreCase = flags.includes('i');
    const reference = hasBackreference && take(/\\(?:([1-9]\d*)|k<(.*?)>)/y);
    // Without `u`, a number past the last group is an octal escape.
    if (reference && Number(reference[1]) > groupCount) position = start;
    else if (reference)
      return { kind: 'backreference', group: () => Number(reference[1] ?? groups.indexOf(reference[2])), ignoreCase };
    if (take(/\./y)) return { kind: 'characters', ranges: flags.includes('s') ? invert([]) : SHORTHANDS.any };
    const ranges = take(/\[/y) ? characterClass() : rangesOfAtom(atom());
    return {
      kind: 'characters',
      ranges: ignoreCase ? ignoringCase(ranges, source.slice(start, position), unicode) : ranges,
    };
  }

  /** What follows the opening bracket at `start`. */
  function bracketed(mayAnchor: boolean, start: number): Term {
    const look = take(/\?(<?)([=!])/y);
    if (look) {
      const isAtStart = /^(\(\?[\w-]*\))?\^$/.test(source.slice(0, start));
      return { kind: 'lookaround', behind: look[1] === '<', negate: look[2] === '!', body: alternatives(isAtStart) };
    }
    const modifiers = take(/\?(\w*)(?:-(\w+))?:/y);
    if (modifiers) return { kind: 'group', body: alternatives(mayAnchor, modifiers) };
    const slot = 2 * (groups.push(take(/\?<(.*?)>/y)?.[1]) - 1);
    const inner: Term = { kind: 'group', body: alternatives(mayAnchor) };
    return hasBackreference ? group([{ kind: 'mark', slot }, inner, { kind: 'mark', slot: slot + 1 }]) : inner;
  }

  function repeated(once: Term, firstGroup: number): Term {
    const quantifier = take(/(?:([*+?])|\{(\d+)(?:,(\d*))?\})(\??)/y);
    if (!quantifier) return once;
    const [, symbol, least, most = least, lazy] = quantifier;
    const min = symbol ? Number(symbol === '+') : Number(least);
    // Each round starts without what the round before it captured.
    const captures = hasBackreference && groups.length > firstGroup;
    const round = captures ? group([{ kind: 'forget', from: 2 * firstGroup, to: 2 * groups.length }, once]) : once;
    return {
      kind: 'repeat',
      term: round,
      min,
      max: symbol === '?' ? 1 : most ? Number(most) : Infinity,
      lazy: lazy !== '',
    };
  }

  function characterClass(): Ranges {
    const negate = take(/\^/y);
    const members: Ranges[] = [];
    while (!take(/\]/y)) {
      const first = atom();
      const last = take(/-(?!\])/y) ? atom() : undefined;
      if (last === undefined) members.push(rangesOfAtom(first));
      else if (typeof first === 'number' && typeof last === 'number') members.push([[first, last]]);
      // Without `u`, a hyphen beside `\w` or the like is only a hyphen.
      else members.push(...[first, codePointOf('-'), last].map(rangesOfAtom));
    }
    const ranges = unite(members.flat());
    return negate ? invert(ranges) : ranges;
  }

  /** One character, or a shorthand for many. */
  function atom(): number | Ranges {
    const shorthand = take(unicode ? /\\(?:([dsw])|p\{(.*?)\})/iy : /\\([dsw])/iy);
    if (shorthand) {
      const [[, letter], simple, property] = shorthand;
      const ranges = simple ? SHORTHANDS[simple.toLowerCase()] : propertyRanges(property);
      return letter === letter.toUpperCase() ? invert(ranges) : ranges;
    }
    const pair = unicode && take(/\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)/y);
    if (pair) return codePointOf(String.fromCharCode(...pair.slice(1).map(fromHex)));
    const hex = take(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4}))/y) ?? (unicode && take(/\\u\{(\w+)\}/y));
    if (hex) return fromHex(hex[1] ?? hex[2]);
    const control = take(/\\c([a-zA-Z])/y);
    if (control) return codePointOf(control[1]) % 32;
    const octal = take(/\\([0-3][0-7]{0,2}|[4-7][0-7]?)/y);
    if (octal) return Number.parseInt(octal[1], 8);
    // Without `u`, a `\c` that no letter follows is a backslash and a c.
    if (take(/\\(?=c)/y)) return codePointOf('\\');
    const [, escaped, character] = take(unicode ? /(\\?)(.)/suy : /(\\?)(.)/sy) as RegExpExecArray;
    return codePointOf((escaped && CONTROLS[character]) || character);
  }

  return alternatives(true);
}

const fromHex = (digits: string): number => Number.parseInt(digits, 16);
