/** The whitespace that the mask admits. It is always optional, and always bounded, so that a model cannot loop in it. */
import { LIMITS } from '../../limits.js';
import type { Language } from '../../schema/language/language.js';
import { wholeMatch } from '../free-text.js';

let languages: Record<'between' | 'wrapper', Language> | undefined;

/** `between` stands around the members of an array or an object, and `wrapper` around the parts of a call. */
export function whitespace(kind: 'between' | 'wrapper'): Language {
  languages ??= {
    between: wholeMatch(` ?|\\r?\\n(?: {0,${LIMITS.indent}}|\\t{0,${LIMITS.indent}})`),
    wrapper: wholeMatch('[ \\n]{0,2}'),
  };
  return languages[kind];
}
