import { expect, REPLY, ramblingModel, TITLE, test } from './demo/fixtures.js';
import { recitingModel, THOUGHT } from './demo/reciting-model.js';

test('a call fills its card as it streams, changes the list, and stays text', async ({ demo, page }) => {
  await expect(demo.button('Download (639 MB) Qwen3 0.6B')).toBeEnabled();
  await demo.audit();
  await demo.loadDefault();
  await demo.audit();

  const seen = await page.evaluateHandle(() => {
    const texts = new Set();
    new MutationObserver(() => {
      for (const shown of document.querySelectorAll('.call dd, .from-model')) texts.add(shown.textContent);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  await demo.send('<i>Add</i> something', 'add_task');
  await demo.replied();
  expect(await seen.evaluate((texts) => [...texts])).toEqual(
    expect.arrayContaining(['Water', 'Water the', TITLE, 'Assistant: Noted.', `Assistant: ${REPLY}`]),
  );
  await expect(demo.card('add_task')).toContainText('Done');
  await expect(demo.tasks).toHaveText([TITLE]);
  await expect(page.locator('main').locator('i, b, img')).toHaveCount(0);
  await expect(page.getByRole('status')).toHaveText(REPLY);

  await demo.send('Add it again', 'add_task');
  await expect(demo.card('add_task')).toContainText(/Failed.*already on the list/);
  await demo.replied();
  await demo.send('It is done', 'complete_task');
  await expect(page.getByRole('checkbox', { name: TITLE })).toBeChecked();
  await demo.replied();
  await demo.audit();

  const before = await demo.log.textContent();
  await page.reload();
  await demo.replied();
  expect(await demo.log.textContent()).toBe(before);
  await expect(page.getByRole('checkbox', { name: TITLE })).toBeChecked();

  await demo.button('New chat').click();
  await expect(demo.log).toBeHidden();
  await demo.button('Add a task to water the plants').click();
  await expect(demo.log).toContainText(REPLY);
  await expect(demo.tasks).toHaveCount(1);
});

test('a delete waits for approval, even across a reload', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.addTask('Pay rent');
  await demo.send('Delete it', 'delete_task');
  await demo.button('Keep it').click();
  await demo.replied();
  await expect(demo.card('delete_task')).toContainText('Declined');
  await expect(demo.tasks).toHaveCount(1);

  await demo.send('No, do delete it', 'delete_task');
  await expect(demo.card('delete_task')).toContainText(/Needs your approval.*Pay rent/);
  await demo.audit();
  await page.reload();
  await expect(demo.status).toContainText('CPU');
  await expect(demo.tasks).toHaveCount(1);
  await demo.button('Delete it').press('Enter');
  await demo.replied();
  await expect(demo.card('delete_task')).toContainText('Deleted "Pay rent"');
  await expect(demo.card('delete_task')).toBeFocused();
  await expect(demo.tasks).toHaveCount(0);
  await expect(demo.log.getByText(REPLY)).toHaveCount(2);
});

test('Regenerate replaces the reply and does not repeat its call', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.send('Add something', 'add_task');
  await demo.replied();

  await demo.loadFile(await recitingModel({ reply: ['Second\n', 'thoughts.'], string: ['Other'] }));
  await demo.go('Assistant');
  await page.getByLabel('Think').check();
  await demo.button('Regenerate').click();
  await expect(demo.log).toContainText('Second thoughts.');
  await demo.replied();
  await expect(demo.log).not.toContainText(REPLY);
  await expect(demo.log.getByRole('article')).toHaveCount(1);
  await expect(demo.tasks).toHaveText([TITLE]);
  await demo.log.getByText('Reasoning').click();
  await expect(demo.log.getByText(THOUGHT)).toBeVisible();
  await demo.audit();
});

test('Stop ends a reply, and the chat goes on', async ({ demo, page }) => {
  await demo.loadFile(await ramblingModel());
  await demo.go('Assistant');
  await demo.send('Tell me everything');
  await expect(demo.status).toContainText(/CPU · [\d.]+ tokens\/s/);
  await demo.button('Stop').click();
  await expect(demo.log).toContainText('Stopped');
  await expect(demo.log.getByText('Assistant:')).toBeAttached();
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused();
  await demo.audit();

  await demo.send('Show my list', 'list_tasks');
  await expect(demo.card('list_tasks')).toContainText('Done');
});

test('a message that does not fit gets an error, and the next one works', async ({ demo }) => {
  await demo.loadDefault();
  await demo.send('x'.repeat(5000));
  await expect(demo.log.getByRole('alert')).toContainText('4096');
  await demo.audit();
  await demo.send('Hello');
  await expect(demo.log).toContainText(REPLY);
  await expect(demo.log).toContainText('no longer sees its start');
});

test('the list works by hand, and two tabs share it', async ({ demo, page, context }) => {
  const other = await context.newPage();
  await other.goto(page.url());
  await demo.addTask('Pay rent');
  await demo.addTask('Buy milk');
  await other.getByRole('checkbox', { name: 'Pay rent' }).click();
  await expect(page.getByRole('checkbox', { name: 'Pay rent' })).toBeChecked();
  await demo.button('Delete Buy milk').click();
  await expect(other.getByRole('checkbox')).toHaveCount(1);

  await page.getByLabel('New task').fill(' pay  RENT');
  await demo.button('Add task').click();
  await expect(page.getByRole('alert')).toHaveText('"pay RENT" is already on the list.');
});
