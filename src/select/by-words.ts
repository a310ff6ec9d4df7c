import MiniSearch from 'minisearch';
import { wordStems } from '../plan/tools/word-stems.js';
import type { ToolText } from './tool-text.js';

/** How well a tool fits a text. */
export interface Fit {
  readonly name: string;
  /** In one search, the best has 1. */
  readonly score: number;
  /** The stems that the text shares with the tool's name and description. */
  readonly words: readonly string[];
  /** Those of them that are in its name. */
  readonly nameWords: readonly string[];
}

/** Ranks tools by the words that they share with a text, with BM25. A tool that shares none is left out. */
export function searchByWords(tools: readonly ToolText[]): (text: string) => Fit[] {
  const index = new MiniSearch<ToolText>({
    fields: ['name', 'description', 'fields'],
    tokenize: indexedWords,
    searchOptions: {
      boost: { name: 2, description: 1.5 },
      tokenize: (text) => [...new Set(wordStems(text, true))],
      // Longer words may be misspelt, or be the start of another form.
      prefix: (term) => term.length > 3,
      fuzzy: (term) => term.length > 4 && 1,
    },
  });
  index.addAll(tools);
  return (text) => {
    const results = index.search(text);
    return results.map(({ id, score, terms, match }) => ({
      name: id,
      score: score / results[0].score,
      words: terms.filter((term) => match[term].some((field) => field !== 'fields')),
      nameWords: terms.filter((term) => match[term].includes('name')),
    }));
  };
}

/** A number tells `form_1040` from `form_1099`, but elsewhere it would match a message's values by chance. */
function indexedWords(text: string, field?: string): string[] {
  const words = wordStems(text, field === 'name');
  // "YouTube" is split as a name in camel case would be, though users write it as "youtube".
  const unsplit = text.match(/\b\p{Lu}\p{Ll}+\p{Lu}\p{L}*/gu) ?? [];
  return [...words, ...wordStems(unsplit.join(' ').toLowerCase())];
}
