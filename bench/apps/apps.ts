import { readFileSync } from 'node:fs';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import type { Request } from './conversations.js';

/** A small app of the corpus, with requests that people wrote. */
export interface App {
  readonly name: string;
  readonly system: string;
  readonly tools: readonly { name: string; description: string; parameters: object; examples: string[] }[];
  readonly noTool: readonly string[];
  readonly requests: readonly Request[];
}

export function readApps(): App[] {
  return ['bank', 'home', 'organiser'].map((name) => {
    const path = corpusPath('apps', `${name}.json`);
    if (!path) throw new Error(NO_CORPUS);
    const app = JSON.parse(readFileSync(path, 'utf8'));
    const requests = (app.requests as { text: string; tool: string | null }[]).map(({ text, tool }) => ({
      text,
      tools: tool ? [tool] : [],
    }));
    return { ...app, name, requests };
  });
}
