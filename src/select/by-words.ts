import MiniSearch from 'minisearch';
import { getOrMake } from '../schema/memo.js';
import type { ToolText } from './tool-text.js';
import { formsAmong, isNumber, weightOf, wordsOf } from './words.js';

/** How well a tool fits a text. */
export interface Fit {
  readonly name: string;
  /** In one search, the best has 1. */
  readonly score: number;
  /** The text's telling words that the tool's name, description or examples have, in some form. */
  readonly words: readonly string[];
  /** Those of them that are in its name. */
  readonly nameWords: readonly string[];
  /** It shares only words such as any two texts may. */
  readonly isFaint?: boolean;
}

/** Outside a name, a lighter word would match by chance. */
const LEAST_WEIGHT = 0.6;
/** A word tells of a tool if it is in its name, or else if it counts in full and few tools have it: two, or this share. */
const TELLING_SHARE = 0.1;
const TELLING_LIKENESS = 0.6;
const SLIP_LIKENESS = 0.85;
/** MiniSearch's own, but with a smaller `b`: a tool fits no worse for having many fields or examples. */
const BM25 = { k: 1.2, b: 0.25, d: 0.5 };

/** Ranks tools by the words that they share with a text, with BM25. A tool that shares none is left out. */
export function searchByWords(tools: readonly ToolText[]): (text: string) => Fit[] {
  const known = new Set<string>();
  const index = new MiniSearch<ToolText>({
    fields: ['name', 'description', 'examples', 'fields'],
    tokenize(text, field) {
      const words = indexedWords(text, field);
      for (const word of words) known.add(word);
      return words;
    },
    searchOptions: { boost: { name: 2, description: 1.5 }, bm25: BM25, tokenize: (word) => [word] },
  });
  index.addAll(tools);
  const formsOf = formsAmong(known);

  /** For each tool that has a form of the word: the best form's score, and the fields that have a close one. */
  function matchesOf(word: string) {
    const matches = new Map<string, { score: number; fields: string[] }>();
    const forms = formsOf(word);
    // A wrong letter in the middle of a word spoils most of its runs.
    const slips = weightOf(word) === 1 && word.length > 1 && !isNumber(word) ? index.search(word, { fuzzy: 1 }) : [];
    for (const form of slips.flatMap(({ terms }) => terms))
      forms.set(form, Math.max(forms.get(form) ?? 0, SLIP_LIKENESS));
    for (const [form, likeness] of forms) {
      for (const { id, score, match } of index.search(form)) {
        const best = getOrMake(matches, id, () => ({ score: 0, fields: [] }));
        best.score = Math.max(best.score, score * likeness ** 3 * weightOf(word));
        if (likeness >= TELLING_LIKENESS) best.fields.push(...match[form]);
      }
    }
    return matches;
  }

  return (text) => {
    const fits = new Map<string, { name: string; score: number; words: string[]; nameWords: string[] }>();
    for (const word of new Set(wordsOf(text))) {
      const matches = matchesOf(word);
      const isRare = matches.size <= Math.max(2, TELLING_SHARE * tools.length);
      for (const [name, { score, fields }] of matches) {
        const fit = getOrMake(fits, name, () => ({ name, score: 0, words: [], nameWords: [] }));
        fit.score += score;
        const isNamed = fields.includes('name');
        const isDescribed = isRare && weightOf(word) === 1 && fields.some((field) => field !== 'fields');
        if (isNamed || isDescribed) fit.words.push(word);
        if (isNamed) fit.nameWords.push(word);
      }
    }
    const best = Math.max(...Array.from(fits.values(), ({ score }) => score));
    return Array.from(fits.values(), (fit) => ({ ...fit, score: fit.score / best, isFaint: fit.words.length === 0 }));
  };
}

/** A number tells `form_1040` from `form_1099`, but elsewhere it would match a message's values by chance. */
function indexedWords(text: string, field?: string): string[] {
  // "YouTube" is split as a name in camel case would be, though users write it as "youtube".
  const unsplit = text.match(/\b\p{Lu}\p{Ll}+\p{Lu}\p{L}*/gu) ?? [];
  const words = wordsOf(`${text} ${unsplit.join(' ').toLowerCase()}`);
  return field === 'name' ? words : words.filter((word) => !isNumber(word) && weightOf(word) >= LEAST_WEIGHT);
}
