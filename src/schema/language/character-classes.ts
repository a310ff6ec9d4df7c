import { getOrMake } from '../memo.js';
import { codePointOf, invert, type Ranges, rangesOf, SCALARS, unite } from './ranges.js';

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

/** The surrogates and the planes all start at multiples of this. */
const BLOCK = 0x800;
const properties = new Map<string, Ranges>();

/** Asks the JavaScript engine, so that no Unicode tables are shipped and the mask agrees with `RegExp`. */
export function propertyRanges(property: string): Ranges {
  return getOrMake(properties, property, () => {
    const runs = new RegExp(`\\p{${property}}+`, 'gu');
    const ranges: [number, number][] = [];
    for (const [first, last] of SCALARS) {
      for (let start = first; start <= last; start += BLOCK) {
        const block = String.fromCodePoint(...Array.from({ length: BLOCK }, (_, index) => start + index));
        for (const [run] of block.matchAll(runs)) {
          const runStart = codePointOf(run);
          ranges.push([runStart, runStart + run.length / (start > 0xffff ? 2 : 1) - 1]);
        }
      }
    }
    return unite(ranges);
  });
}
