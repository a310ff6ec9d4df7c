import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../paths.js';

export interface Page {
  /** From the repository's root. */
  readonly path: string;
  readonly markdown: string;
}

/** Every page that a user or a contributor reads. */
export function readPages(): Page[] {
  const docs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => join('docs', name));
  return ['README.md', 'CHANGELOG.md', 'THIRD-PARTY-NOTICES.md', ...docs]
    .filter((path) => path.endsWith('.md'))
    .map((path) => ({ path, markdown: readFileSync(join(ROOT, path), 'utf8') }));
}

/** The number of the line that holds this index, from 1. */
export const lineAt = (text: string, index: number): number => text.slice(0, index).split('\n').length;
