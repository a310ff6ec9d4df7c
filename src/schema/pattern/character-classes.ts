import { LAST_CODE_POINT } from '../../mask/characters.js';
import { codePointOf, invert, overlap, type Ranges, rangesOf, SCALARS, unite } from '../language/ranges.js';
import { getOrMake, memoise } from '../memo.js';

const span = (first: string, last: string): [number, number] => [codePointOf(first), codePointOf(last)];

/** What `.`, `\d`, `\w` and `\s` match. */
export const SHORTHANDS: Readonly<Record<string, Ranges>> = {
  any: invert(rangesOf('\n\r\u2028\u2029')),
  d: [span('0', '9')],
  w: [span('0', '9'), span('A', 'Z'), span('_', '_'), span('a', 'z')],
  s: unite([
    span('\t', '\r'),
    span('\u2000', '\u200a'),
    ...rangesOf(' \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff'),
  ]),
};

/** Characters are scanned in blocks of this many. The surrogates and the planes all start at multiples of it. */
const BLOCK = 0x800;
const properties = new Map<string, Ranges>();

/** Asks the JavaScript engine, so that no Unicode tables are shipped and the mask agrees with `RegExp`. */
export function propertyRanges(property: string): Ranges {
  return getOrMake(properties, property, () => scan(property, LAST_CODE_POINT));
}

function scan(property: string, end: number): Ranges {
  const runs = new RegExp(`\\p{${property}}+`, 'gu');
  const ranges: [number, number][] = [];
  for (const [first, last] of SCALARS) {
    for (let start = first; start <= Math.min(last, end); start += BLOCK) {
      const block = String.fromCodePoint(...Array.from({ length: BLOCK }, (_, index) => start + index));
      for (const [run] of block.matchAll(runs)) {
        const runStart = codePointOf(run);
        ranges.push([runStart, runStart + run.length / (start > 0xffff ? 2 : 1) - 1]);
      }
    }
  }
  return unite(ranges);
}

/** No letter beyond the first two planes has a case. */
const LAST_CASED = 0x1ffff;
let cased: { ranges: Ranges; text: string } | undefined;
const folded = memoise<Ranges>(256);

/** What a character or a class matches under the `i` flag. The engine is asked about each letter that has a case. */
export function ignoringCase(ranges: Ranges, source: string, unicode: boolean): Ranges {
  return folded(`${unicode} ${source}`, () => {
    cased ??= casedLetters();
    const letters = unicode ? cased.ranges : overlap(cased.ranges, [[0, 0xffff]]);
    const text = unicode ? cased.text : cased.text.replace(/[^\0-\uffff]/gu, '');
    const matched = text.match(new RegExp(source, unicode ? 'giu' : 'gi')) ?? [];
    return unite([...overlap(ranges, invert(letters)), ...rangesOf(matched.join(''))]);
  });
}

function casedLetters(): { ranges: Ranges; text: string } {
  const ranges = scan('Changes_When_Casemapped', LAST_CASED);
  const codes = ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  return { ranges, text: String.fromCodePoint(...codes) };
}
