import MiniSearch from 'minisearch';
import { wordStems } from '../plan/tools/word-stems.js';
import type { ToolText } from './tool-text.js';

/** How well each tool fits a text, where the best has 1. A tool that does not fit at all is absent. */
export type Scores = Map<string, number>;

/** Ranks tools by the words that they share with a text, with BM25. */
export function searchByWords(tools: readonly ToolText[]): (text: string) => Scores {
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
    return new Map(results.map(({ id, score }) => [id, score / results[0].score]));
  };
}
