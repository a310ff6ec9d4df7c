import { join } from 'node:path';
import { expect, granitePath, test } from '../real-model/fixtures.js';
import { onBareEngine } from '../support/bare-engine.js';

const TEXT = `The ferry leaves at nine, so we packed bread, apples and a map of the islands. Nobody spoke until the lighthouse
came into view. Morgen soll es in Hamburg regnen. 我们明天去图书馆。 for (const row of rows) total += row.price;
Your meeting with Amara is now on Thursday at 3 pm. Would you like a reminder?`;

test('a shortlist settles most tokens, changes none, and hardly moves their chances', async ({ page, site }) => {
  const engine = { build: 'default', wasmUrl: '/lib/wllama.wasm', threads: 1 };
  const job = [
    join(import.meta.dirname, 'real-shortlists.ts'),
    'compareShortlists',
    site.fileUrl(await granitePath()),
    TEXT,
  ];
  const outcome = await onBareEngine({ page, site }, engine, job);
  console.log(outcome);
  expect(outcome.settled / outcome.picks).toBeGreaterThan(0.8);
  expect(outcome.changed).toBe(0);
  expect(outcome.largestShift).toBeLessThan(0.01);
});
