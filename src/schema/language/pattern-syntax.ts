import { propertyRanges, SHORTHANDS } from './character-classes.js';
import { codePointOf, invert, type Ranges, unite } from './ranges.js';

/** Thrown when a pattern is too large for the mask, or is not regular. */
export class BeyondMask extends Error {}

export type Alternatives = readonly (readonly Term[])[];

export type Term =
  | { readonly kind: 'characters'; readonly ranges: Ranges }
  | { readonly kind: 'start' | 'end' }
  | { readonly kind: 'group'; readonly body: Alternatives }
  | Lookahead
  | Repeat;

export interface Lookahead {
  readonly kind: 'lookahead';
  readonly negate: boolean;
  readonly body: Alternatives;
}

export interface Repeat {
  readonly kind: 'repeat';
  readonly term: Term;
  readonly min: number;
  readonly max: number;
}

const CONTROLS: Readonly<Record<string, string>> = { t: '\t', n: '\n', v: '\v', f: '\f', r: '\r', b: '\b', 0: '\0' };

const rangesOfAtom = (atom: number | Ranges): Ranges => (typeof atom === 'number' ? [[atom, atom]] : atom);

/** The structure of a regular expression. `RegExp` has already found it well formed, so nothing is checked again. */
export function parsePattern({ source, unicode }: RegExp): Alternatives {
  let position = 0;

  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = position;
    const match = token.exec(source);
    if (match) position = token.lastIndex;
    return match;
  }

  /** `mayAnchor` is false in a lookahead, which is compiled as if it stood at the start of the text, unless it does. */
  function alternatives(mayAnchor: boolean): Alternatives {
    const all: Term[][] = [[]];
    while (position < source.length && !take(/\)/y)) {
      if (take(/\|/y)) all.push([]);
      else all[all.length - 1].push(repeated(term(mayAnchor)));
    }
    return all;
  }

  function term(mayAnchor: boolean): Term {
    const isAtStart = position === 1 && source[0] === '^';
    const lookahead = take(/\(\?([=!])/y);
    if (lookahead) return { kind: 'lookahead', negate: lookahead[1] === '!', body: alternatives(isAtStart) };
    if (take(/\((?:\?:|\?<[^=!][^>]*>|(?!\?))/y)) return { kind: 'group', body: alternatives(mayAnchor) };
    if (mayAnchor && take(/\^/y)) return { kind: 'start' };
    if (take(/\$/y)) return { kind: 'end' };
    // Lookbehinds, modifiers and word boundaries.
    if (take(/[(^]|\\[bB]/y)) throw new BeyondMask();
    return {
      kind: 'characters',
      ranges: take(/\./y) ? SHORTHANDS.any : take(/\[/y) ? characterClass() : rangesOfAtom(atom()),
    };
  }

  function repeated(once: Term): Term {
    const quantifier = take(/(?:([*+?])|\{(\d+)(?:,(\d*))?\})\??/y);
    if (!quantifier) return once;
    const [, symbol, least, most = least] = quantifier;
    const min = symbol ? Number(symbol === '+') : Number(least);
    return { kind: 'repeat', term: once, min, max: symbol === '?' ? 1 : most ? Number(most) : Infinity };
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
    // Backreferences, and the old spellings that look like them.
    if (take(/\\(?:[1-9ck]|0\d)/y)) throw new BeyondMask();
    const [, escaped, character] = take(unicode ? /(\\?)(.)/suy : /(\\?)(.)/sy) as RegExpExecArray;
    return codePointOf((escaped && CONTROLS[character]) || character);
  }

  return alternatives(true);
}

const fromHex = (digits: string): number => Number.parseInt(digits, 16);
