import { type Language, lengthsOf } from '../language/language.js';
import { ANY_TEXT, atLeast } from '../language/operations.js';
import type { ReportEntry, StringShape } from './normal-form.js';

/**
 * A string shape on which the mask meets no dead end, or undefined if no string fits. The mask knows only the fewest and
 * the most characters left from each state. That is exact unless a gap in the language's lengths, which is never wider
 * than its number of states, can hide all of `min` to `max`. Then `min` is counted in states, or else `blame` is reported.
 */
export function stringShape(
  language: Language,
  min: number,
  max: number,
  loose: readonly ReportEntry[],
  blame: () => ReportEntry[],
): StringShape | undefined {
  if (language.length === 0 || min > max) return undefined;
  if (language === ANY_TEXT || (min === 0 && max === Infinity)) return { kind: 'string', language, min, max, loose };
  const { shortest, longest } = lengthsOf(language);
  if (shortest[0] > max || longest[0] < min) return undefined;
  const bindingMax = longest[0] <= max ? Infinity : max;
  if (min <= shortest[0]) return { kind: 'string', language, min: 0, max: bindingMax, loose };
  if (bindingMax - min + 1 >= language.length) return { kind: 'string', language, min, max: bindingMax, loose };
  const counted = atLeast(language, min);
  return stringShape(counted ?? language, 0, max, counted ? loose : [...loose, ...blame()], blame);
}

/** Whether every start of a string can go on in endlessly many ways, so that one can always differ from those before it. */
export function canAlwaysGrow({ language, max }: StringShape): boolean {
  return max === Infinity && lengthsOf(language).longest.every((length) => length === Infinity);
}
