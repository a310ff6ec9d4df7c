import { ToolmaskError } from '../errors.js';
import type { Language } from '../schema/language/language.js';
import { avoiding, complement, intersect } from '../schema/language/operations.js';
import { memoise } from '../schema/memo.js';
import { patternOf } from '../schema/pattern/pattern.js';
import type { TextRules } from './grammar.js';

const recent = memoise<Language>(64);

/** The language of the texts that keep to these rules. */
export function freeText({ until, unlessStarts }: TextRules): Language {
  return recent(JSON.stringify([until, unlessStarts]), () => {
    const text = avoiding(until);
    return unlessStarts ? required(intersect(text, complement(startingWith(unlessStarts))), unlessStarts) : text;
  });
}

/** The language of the texts that one of toolmask's own patterns matches from start to end. */
export const wholeMatch = (source: string): Language => startingWith(`(?:${source})$`);

const startingWith = (source: string): Language => required(patternOf(`^(?:${source})`).ownLanguage, source);

function required(language: Language | undefined, source: string): Language {
  if (language) return language;
  throw new ToolmaskError('limit-exceeded', `The format's pattern ${source} is too large for the mask. Simplify it.`);
}
