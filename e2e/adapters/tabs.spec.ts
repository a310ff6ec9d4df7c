import { join } from 'node:path';
import { expect, test } from '../support/fixtures.js';

/** Gives a page `open(messages)`, for a chat whose payments are counted in `paid`. */
async function setUp(page, site) {
  const url = await site.moduleUrl(join(import.meta.dirname, 'webmcp.ts'));
  await page.evaluate(async (url) => {
    const { scriptedModel } = await import(url);
    const call = { calls: [{ name: 'pay', input: { to: 'Olaf' } }] };
    const model = scriptedModel(({ prompt }) => (prompt.includes('<tool_call>') ? 'Paid.' : call));
    window.paid = 0;
    const pay = { input: { type: 'object' }, needsApproval: true, execute: () => ++window.paid };
    window.open = (messages) => model.chat({ tools: { pay }, messages });
  }, url);
}

const pause = (page) =>
  page.evaluate(async () => {
    const chat = open([]);
    await chat.send('Pay Olaf').result;
    return chat.messages;
  });

const approve = (page, messages) =>
  page.evaluate(async (messages) => {
    const chat = open(messages);
    const { status, error } = await chat.approve(chat.pending.id).result;
    return `${error?.code ?? status}, ${window.paid} paid`;
  }, messages);

const withForeignId = (messages) => JSON.parse(JSON.stringify(messages).replace(/"id":"\w+"/, '"id":"call_0"'));

test('a paused call runs once for the origin, and nothing of its conversation is kept', async ({ page, site }) => {
  const other = await page.context().newPage();
  await other.goto(site.url);
  await Promise.all([setUp(page, site), setUp(other, site)]);
  const saved = await pause(page);
  const outcomes = await Promise.all([approve(page, saved), approve(other, saved)]);
  expect(outcomes.sort()).toEqual(['answered, 1 paid', 'not-pending, 0 paid']);

  // The app's save has failed, so a reload gives the paused chat again.
  await page.reload();
  await setUp(page, site);
  expect(await approve(page, saved)).toBe('not-pending, 0 paid');

  // Another library's id stands for one call in each conversation.
  const foreign = withForeignId(saved);
  expect(await approve(page, foreign)).toBe('answered, 1 paid');
  expect(await approve(page, foreign)).toBe('not-pending, 1 paid');
  expect(await approve(page, foreign.with(0, { role: 'user', content: 'Pay him again' }))).toBe('answered, 2 paid');

  const { origins } = await page.context().storageState({ indexedDB: true });
  const stored = JSON.stringify(origins.find(({ origin }) => origin === site.origin));
  expect(stored).toContain(saved[1].tool_calls[0].id);
  expect(stored).not.toMatch(/Olaf|\bpay\b/i);
});
