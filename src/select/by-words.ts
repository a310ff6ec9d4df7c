import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { spaced, type ToolText } from './tool-text.js';

/** How well each tool fits a text, where the best has 1. A tool that does not fit at all is absent. */
export type Scores = Map<string, number>;

/** English words that name no task. In a message such as "Thanks, that is great" they would match tools by chance. */
const FILLER = new Set(
  `a about again also am an and any are as at be been but by can could did do does for from good great had has have he
  hello her hi his how i if in into is it its just like me my need no not now of ok okay on or our please s she should so
  some sure t than thank thanks that the their them then there these they this to too us want was we were what when where
  which who why will with would yes you your`.split(/\s+/),
);

/** These scripts have no spaces, so each character counts as a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** The stems of a text's telling words, without case or accents. */
export function termsOf(text: string): string[] {
  const plain = spaced(text)
    .replace(UNSPACED, ' $& ')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const words = plain.match(/[\p{L}\p{M}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map((word) => stemmer(word));
}

/** Ranks tools by the words that they share with a text, with BM25. */
export function searchByWords(tools: readonly ToolText[]): (text: string) => Scores {
  const index = new MiniSearch<ToolText>({
    fields: ['name', 'description', 'fields'],
    tokenize: termsOf,
    searchOptions: {
      boost: { name: 2, description: 1.5 },
      tokenize: (text) => [...new Set(termsOf(text))],
      // Longer words may be misspelt, or be the start of another form.
      prefix: (term) => term.length > 3,
      fuzzy: (term) => term.length > 4 && 1,
    },
  });
  index.addAll(tools);
  return (text) => {
    const results = index.search(text);
    return new Map(results.map(({ id, score }) => [id, score / results[0].score]));
  };
}
