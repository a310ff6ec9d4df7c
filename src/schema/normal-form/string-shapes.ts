import { type Language, lengthsOf } from '../language/language.js';
import { ANY_TEXT, atLeast } from '../language/operations.js';
import type { ReportEntry, Shape, StringShape } from './normal-form.js';

/**
 * A string shape in which the mask meets no dead end, or undefined if no string fits.
 *
 * The matcher knows only the fewest and the most characters that are left from each state. That misleads it if the
 * language has a gap in its lengths that covers all of `min` to `max`, as `(aaa)*` has from 4 to 5. A gap is never
 * wider than the number of states. So where the range is narrower than that, `min` is built into the language, and if
 * that takes too many states, `blame` is reported.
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

/** Whether some string fits one of the shapes, be it a free one or a listed one. */
export const takesString = (shapes: readonly Shape[]): boolean =>
  shapes.some((shape) => shape.kind === 'string' || (shape.kind === 'literal' && typeof shape.value === 'string'));
