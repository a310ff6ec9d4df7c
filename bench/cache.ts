// How much of a chat's prompt is reused after other work and after a reload, and how much sooner the first token then comes.
import { join } from 'node:path';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { realModel } from '../scripts/models/index.js';
import type { Reply } from './cache/page.js';
import { round } from './statistics.js';

const TARGETS = { reused: 0.95, sooner: 10 };

await buildLibrary();
const model = await realModel('Granite-4.0-350M');
const replies = await withPage(async (page, site) => {
  const url = await site.moduleUrl(join(import.meta.dirname, 'cache/page.ts'));
  const call = (name: string): Promise<Reply> =>
    page.evaluate(`import('${url}').then((page) => page.${name}('${site.fileUrl(model)}'))`);
  await call('load');
  const cold = await call('ask');
  await call('doOtherWork');
  const afterOtherWork = await call('ask');
  await call('storePrompt');
  await page.reload();
  await call('load');
  return { cold, 'after other work': afterOtherWork, 'after a reload': await call('ask') };
});

const rows = Object.entries(replies).map(([when, { promptTokens, cachedTokens, firstTokenMs, text }]) => ({
  when,
  tokens: promptTokens,
  reused: round(cachedTokens / promptTokens),
  'first token, ms': Math.round(firstTokenMs),
  'sooner, ×': round(replies.cold.firstTokenMs / firstTokenMs),
  'same reply': text === replies.cold.text,
}));
console.log(`Targets: ${100 * TARGETS.reused}% reused, and a first token ${TARGETS.sooner} times as soon as cold.`);
console.table(rows);
const isMet = (row: (typeof rows)[number]): boolean =>
  row.reused >= TARGETS.reused && row['sooner, ×'] >= TARGETS.sooner && row['same reply'];
if (!rows.slice(1).every(isMet)) process.exitCode = 1;
