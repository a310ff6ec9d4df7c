// Runs the manual's program for the AI SDK's `useChat`, as it is printed there, with the real `@ai-sdk/react`.

import { expect, test } from '../support/fixtures.js';
import { bundleProgram } from './bundle.js';
import { codeIn, serveProgram } from './pages.js';

let script;
test.beforeAll(async () => {
  script = await bundleProgram(codeIn('reference/adapters.md', 'With `useChat`', 'tsx'));
});

async function open(page, site, replies) {
  const prompts = [];
  const notes = Array.from({ length: 5000 }, (_, id) => ({ id, text: `Note ${id}` }));
  site.route('/notes', (_, response) => response.end(JSON.stringify(notes)));
  await page.exposeFunction('startLoad', () => ({ contextSize: 4000 }));
  await page.exposeFunction('finishLoad', () => {});
  await page.exposeFunction('reply', (prompt) => replies[prompts.push(prompt) - 1]);
  await page.goto(serveProgram(site, '<div id="root"></div>', script));
  const send = async (text) => {
    await page.getByLabel('Message').fill(text);
    await page.getByRole('button', { name: 'Send' }).click();
  };
  return { prompts, send, lines: page.getByRole('log').locator('p') };
}

const search = (words) => ({ calls: [{ name: 'search', input: { words } }] });

test('a long result ends no conversation, and later prompts go on from the earlier one', async ({ page, site }) => {
  const { prompts, send, lines } = await open(page, site, ['Hello, Ana.', search('all'), 'There are many.', 'Ana.']);
  await send('I am Ana.');
  await expect(lines.last()).toHaveText('Hello, Ana.');
  await send('List my notes.');
  await expect(lines.last()).toHaveText('There are many.');
  await send('Who am I?');
  await expect(lines.last()).toHaveText('Ana.');
  await expect(page.getByRole('alert')).toBeHidden();
  expect(prompts[3]).toMatch(/I am Ana.*"Note 0".*of 5000 items are left out.*Who am I/s);
  expect(prompts[3].startsWith(prompts[2])).toBe(true);
  expect(await page.evaluate(() => window.loads)).toBe(1);
});

test("a call's input shows as it is written, and a stopped call never runs", async ({ page, site }) => {
  const { prompts, send, lines } = await open(page, site, [search('red green '.repeat(150)), 'Fine.']);
  await send('Search.');
  await expect(lines.last()).toHaveText(/^Searching for red green/);
  await page.getByRole('button', { name: 'Stop' }).click();
  await send('Never mind.');
  await expect(lines.last()).toHaveText('Fine.');
  expect(site.requests.filter(({ path }) => path.startsWith('/notes'))).toEqual([]);
  expect(prompts[1]).not.toContain('red green');
});

test('a call that is retried shows as one', async ({ page, site }) => {
  const { send, lines } = await open(page, site, [search(['not', 'a', 'text']), search('milk'), 'Found.']);
  await send('Search.');
  await expect(lines).toHaveText(['Search.', 'Searching for milk', 'Found.']);
});
