// Runs the programs of the manual's assistant page, as they are printed there.

import { installEngineBrake } from '../support/engine-brake.js';
import { expect, test } from '../support/fixtures.js';
import { bundleProgram } from './bundle.js';
import { codeIn, serveProgram } from './pages.js';

const PAGE = 'guide/react.md';
const PROGRAMS = {
  React: { body: '<div id="root"></div>', code: codeIn(PAGE, 'With React', 'tsx') },
  'no framework': { body: codeIn(PAGE, 'With no framework', 'html'), code: codeIn(PAGE, 'With no framework', 'ts') },
};

test('the React assistant is under 50 lines of ordinary width, and is in StrictMode', () => {
  const lines = PROGRAMS.React.code.trimEnd().split('\n');
  expect(lines.length).toBeLessThan(50);
  expect(lines.filter((line) => line.length > 120)).toEqual([]);
  expect(lines.at(-1)).toContain('<StrictMode>');
});

for (const [name, { body, code }] of Object.entries(PROGRAMS)) {
  test.describe(`the assistant with ${name}`, () => {
    let script;
    test.beforeAll(async () => {
      script = await bundleProgram(code);
    });

    /** Opens the program on a model that gives these replies, or on the real one at `url`. */
    async function open(page, site, { replies = [], url, finishLoad = () => {}, program = script }) {
      const complaints = [];
      page.on('pageerror', (error) => complaints.push(error.message));
      page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
      await page.exposeFunction('startLoad', () => ({ url }));
      await page.exposeFunction('finishLoad', finishLoad);
      await page.exposeFunction('reply', () => replies.shift());
      await page.goto(serveProgram(site, body, program));
      const button = (name) => page.getByRole('button', { name });
      const send = async (text) => {
        await page.getByLabel('Message').fill(text);
        await button('Send').click();
      };
      return { complaints, button, send, lines: page.getByRole('log').locator('p:visible') };
    }

    test('loads once with progress, streams, stops, and keeps it all over a reload', async ({ page, site }) => {
      let finish;
      const loaded = new Promise((resolve) => (finish = resolve));
      const replies = [`Once upon ${'a time '.repeat(9999)}`, '<b>The end.</b>'];
      const { complaints, button, send, lines } = await open(page, site, { replies, finishLoad: () => loaded });
      await expect(button('Stop')).toBeDisabled();
      expect(await page.evaluate(() => window.loads)).toBeUndefined();

      await send('A story');
      await expect(lines).toHaveText(['A story']);
      await expect(page.getByLabel('Message')).toHaveValue('');
      await expect(page.getByRole('progressbar', { name: 'loading' })).toHaveJSProperty('position', 0.25);
      finish();
      await expect(lines).toHaveText(['A story', /^Once upon a time/]);
      await expect(page.getByRole('progressbar', { name: 'writing' })).toBeVisible();
      await button('Stop').click();
      await expect(page.getByRole('progressbar')).toBeHidden();

      await send('Shorter');
      const all = ['A story', /^Once upon a time.*\(stopped\)$/, 'Shorter', '<b>The end.</b>'];
      await expect(lines).toHaveText(all);
      await expect(button('Stop')).toBeDisabled();
      expect(await page.evaluate(() => window.loads)).toBe(1);
      await page.reload();
      await expect(lines).toHaveText(all);
      expect(complaints).toEqual([]);
    });

    test('asks before it acts, after a reload too, and recovers from a failure', async ({ page, site }) => {
      const retitle = (title) => ({ calls: [{ name: 'set_title', input: { title } }] });
      const replies = [retitle('Oak'), retitle('Elm'), undefined, 'Changed.'];
      const { complaints, button, send, lines } = await open(page, site, { replies });
      await send('Call it Oak');
      await expect(button('Send')).toBeDisabled();
      await button('Deny').click();
      await expect(button('Deny')).toBeHidden();
      await expect(lines).toHaveText(['Call it Oak']);
      await send('Call it Elm');
      await expect(page.getByText('“Elm”')).toBeVisible();
      await expect(page).toHaveTitle('Start');

      await page.reload();
      await expect(page.getByText('“Elm”')).toBeVisible();
      expect(await page.evaluate(() => window.loads)).toBeUndefined();
      await button('Allow').evaluate((allow) => [allow.click(), allow.click()]);
      await expect(page).toHaveTitle('Elm');
      await expect(page.getByRole('alert')).toContainText('no reply');
      await button('Try again').click();
      await expect(lines.last()).toHaveText('Changed.');
      await expect(page.getByRole('alert')).toBeHidden();
      await expect(button('Stop')).toBeDisabled();
      const saved = await page.evaluate(() => JSON.parse(localStorage.chat));
      expect(saved.filter(({ content }) => content === 'Elm')).toHaveLength(1);
      expect(complaints).toEqual([]);
    });

    test('shows a field’s question, and takes the answer after a reload', async ({ page, site }) => {
      const withField = code.replace(
        'z.object({ title: z.string() })',
        "fields({ title: pick(['Oak', 'Elm'], { ask: 'Which title?' }) })",
      );
      const program = await bundleProgram(`import { fields, pick } from 'toolmask/fields';\n${withField}`);
      const replies = [{ calls: [{ name: 'set_title', input: {} }] }];
      const { complaints, button, send, lines } = await open(page, site, { replies, program });
      await send('Change the title');
      await expect(lines).toHaveText(['Change the title', 'Which title?']);
      await expect(button('Allow')).toBeHidden();

      await page.reload();
      await send('elm');
      await expect(page.getByText('“Elm”')).toBeVisible();
      await button('Allow').click();
      await expect(page).toHaveTitle('Elm');
      expect(complaints).toEqual([]);
    });

    test('goes from loading through reading to writing on the real engine', async ({ page, site, modelUrl }) => {
      await page.addInitScript(installEngineBrake);
      const { complaints, button, send } = await open(page, site, { url: modelUrl });
      await page.evaluate(() => {
        window.holdEngine('writing');
        window.seen = new Set();
        new MutationObserver(() => {
          const bar = document.querySelector('progress:not([hidden])');
          if (bar?.max > 1) window.seen.add(bar.ariaLabel);
        }).observe(document.body, { subtree: true, attributes: true, childList: true });
      });
      await send('Hello');
      await expect(page.getByRole('progressbar', { name: 'writing' })).toBeVisible();
      await button('Stop').click();
      await page.evaluate(() => window.holdEngine());
      await expect(button('Stop')).toBeDisabled();
      expect(await page.evaluate(() => [...window.seen])).toEqual(['loading', 'reading']);
      expect(complaints).toEqual([]);
    });
  });
}
