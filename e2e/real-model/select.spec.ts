import { readCases } from '../../bench/calls/cases.js';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { embeddingModel } from '../../scripts/models/embedding-model.js';
import { relevantTools } from '../../src/select.js';
import { expect, test } from '../engine/fixtures.js';

/** all-MiniLM-L6-v2 in the page, as an embedder for code that runs here. */
async function embedderIn(page, site) {
  const url = site.fileUrl(await embeddingModel());
  const loaded = await page.evaluateHandle((source) => window.toolmask.loadEmbedder(source), url);
  const embed = async (embedder, texts) => (await embedder.embed(texts)).map((vector) => [...vector]);
  return { embed: (texts) => loaded.evaluate(embed, texts) };
}

const offered = async (select, content) => Object.keys(await select({ messages: [{ role: 'user', content }] }));

test('a real embedder finds tools that share no word with the request', async ({ page, site }) => {
  const tools = {
    list_invoices: { description: 'Lists unpaid bills.' },
    send_email: { description: 'Sends an e-mail.' },
    set_alarm: { description: 'Sets an alarm clock.' },
    play_music: { description: 'Plays a song.' },
    get_weather: { description: 'Gets the weather forecast.' },
    book_table: { description: 'Reserves a table at a restaurant.' },
  };
  const select = relevantTools(tools, { limit: 1, embedder: await embedderIn(page, site) });
  expect(await offered(select, 'Will it rain tomorrow?')).toEqual(['get_weather']);
  expect(await offered(select, 'Wake me at six')).toEqual(['set_alarm']);
  expect(await offered(select, 'Dinner for two tonight')).toEqual(['book_table']);
});

test("with it, 8 of all the leaderboard's tools hold the needed ones for 97% of its questions", async ({
  page,
  site,
}) => {
  const path = corpusPath('bfcl', 'cases.jsonl');
  test.skip(!path, NO_CORPUS);
  const cases = readCases(path);
  const definitions = cases.flatMap(({ tools }) => tools);
  const tools = Object.fromEntries(
    definitions.map(({ name, description, parameters }) => [name, { description, input: parameters }]),
  );
  const select = relevantTools(tools, { limit: 8, embedder: await embedderIn(page, site) });
  const asked = cases.filter(({ expected }) => expected.length > 0);
  let found = 0;
  for (const { question, expected } of asked) {
    const names = await offered(select, question);
    if (expected.every(({ name }) => names.includes(name))) found++;
  }
  console.log(`Recall at 8, with an embedder: ${found} of ${asked.length}.`);
  expect(found / asked.length).toBeGreaterThanOrEqual(0.97);
});
