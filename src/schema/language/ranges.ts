import { LAST_CODE_POINT } from '../../mask/characters.js';

/** A set of characters: sorted, disjoint ranges of the first and last code point. */
export type Ranges = readonly (readonly [first: number, last: number])[];

/** Every code point but the surrogates, which UTF-8 cannot hold. */
export const SCALARS: Ranges = [
  [0, 0xd7ff],
  [0xe000, LAST_CODE_POINT],
];

export function unite(ranges: Ranges): Ranges {
  const united: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = united.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else united.push([first, last]);
  }
  return united;
}

export function invert(ranges: Ranges): Ranges {
  const inverse: [number, number][] = [];
  let next = 0;
  for (const [first, last] of ranges) {
    if (first > next) inverse.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= LAST_CODE_POINT) inverse.push([next, LAST_CODE_POINT]);
  return inverse;
}

export const overlap = (a: Ranges, b: Ranges): Ranges => invert(unite([...invert(a), ...invert(b)]));

export const rangesOf = (characters: string): Ranges =>
  unite(Array.from(characters, (character) => [codePointOf(character), codePointOf(character)]));

export const codePointOf = (character: string): number => character.codePointAt(0) as number;
