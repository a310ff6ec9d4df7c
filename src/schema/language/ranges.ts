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

/** The one of some sorted, disjoint ranges that holds a code point. */
export function rangeAt<Range extends readonly [number, number, ...unknown[]]>(
  ranges: readonly Range[],
  codePoint: number,
): Range | undefined {
  for (let low = 0, high = ranges.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (ranges[middle][0] > codePoint) high = middle;
    else if (ranges[middle][1] >= codePoint) return ranges[middle];
    else low = middle + 1;
  }
}

export const rangesOf = (characters: string): Ranges =>
  unite(Array.from(characters, (character) => [codePointOf(character), codePointOf(character)]));

export const codePointOf = (character: string): number => character.codePointAt(0) as number;
