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
}

/** Ranks tools by the words that they share with a text, with BM25. A tool that shares none is left out. */
export function searchByWords(tools: readonly ToolText[]): (text: string) => Fit[] {
  const index = new MiniSearch<ToolText>({
    fields: ['name', 'description', 'fields'],
    tokenize: (text) => wordStems(text),
    searchOptions: {
      boost: { name: 2, description: 1.5 },
      tokenize: (text) => [...new Set(wordStems(text))],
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
    }));
  };
}
