import { readFileSync } from 'node:fs';
import { qwenTokens, qwenVocabulary } from '../../src/mask/testing/vocabularies.js';
import type { Work } from './measure.js';

const TOOL_SPLITS = /^(BFCL|Glaiveai2K|MCPspec)/;

/** JSON as models write it: on one line, with a space after each comma and colon. */
function spaced(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma: string) => (comma ? ', ' : ''));
}

/** The tool schemas of the corpus, each with its first valid instance in Qwen3's tokens. */
export function readWork(path: string): Work {
  const { tokens, ...vocabulary } = qwenTokens();
  const { encode } = qwenVocabulary();
  const lines: { name: string; schema: Record<string, unknown>; tests: { valid: boolean; data: unknown }[] }[] =
    readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const cases = lines
    .filter(({ name }) => TOOL_SPLITS.test(name))
    .map(({ schema, tests }) => ({ schema, ids: encode(spaced(tests.find(({ valid }) => valid)?.data)) }));
  return { ...vocabulary, tokens: tokens.map((token) => Buffer.from(token).toString('base64')), cases };
}
