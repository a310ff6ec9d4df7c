import { expect, REPLY, TITLE, test } from './fixtures.js';
import { recitingModel, THOUGHT } from './reciting-model.js';

const UNCHANGED = 'The list was not changed.';
const ADD = `Add ${TITLE}`;
const STOPPED = 'Stopped before the reply was finished.';

test('a call fills its card as it streams, waits if the model is unsure, and stays text', async ({ demo, page }) => {
  await demo.audit();
  await demo.loadDefault();
  await demo.readAhead();

  await demo.holdEngine('reading');
  await demo.send(`<i>Add</i> ${TITLE}`, 'add_new_task');
  await expect(demo.log.getByRole('progressbar', { name: 'Reading' })).toHaveAttribute('value', /^0\.9/);
  await demo.holdEngine('writing');
  await expect(demo.card('add_new_task')).toContainText('Writing');
  await demo.holdEngine();
  await expect(demo.card('add_new_task')).toContainText(`Add “${TITLE}”?`);
  await expect(demo.tasks).toHaveCount(0);
  await demo.button('Yes').click();
  await demo.replied();
  await expect(demo.card('add_new_task')).toContainText('Done');
  await expect(demo.tasks).toHaveText([TITLE]);
  await expect(page.locator('main').locator('i, b, img')).toHaveCount(0);
  await expect(page.getByRole('status')).toHaveText(`Added “${TITLE}”.`);

  await demo.change(ADD, 'add_new_task');
  await expect(page.getByRole('status')).toContainText('already on the list');
  await demo.audit();
});

test('a task that is not named is asked for, and the page says what is so', async ({ demo, page }) => {
  await demo.loadDefault();
  for (const title of ['Pay rent', 'Feed the cat']) await demo.addTask(title);
  await demo.send('The bread is done', 'mark_task_done');
  await expect(demo.log).toContainText('Which task?');
  await demo.audit();
  await demo.button('Feed the cat').click();
  await expect(demo.card('mark_task_done')).toContainText('Mark “Feed the cat” as done?');
  await demo.replied({ sayingYes: true });
  const checked = page.getByRole('checkbox', { checked: true });
  await expect(checked).toHaveAccessibleName('Feed the cat');

  await demo.send('Untick that', 'mark_task_not_done');
  await demo.button('No').click();
  await demo.replied();
  await expect(demo.card('mark_task_not_done')).toContainText('Declined');
  await expect(checked).toHaveCount(1);

  await demo.send('Say that you did it');
  await expect(demo.log.getByText(UNCHANGED)).toHaveCount(1);
  await demo.send('What is on my list?', 'list_tasks');
  await expect(demo.log).toContainText('☐ Pay rent ☑ Feed the cat');
});

test('adding a task, and the first message after a reload, reuse 90% of the prompt', async ({ demo, page }) => {
  await demo.loadDefault();
  expect(await demo.readAhead()).toBe(0);
  await demo.change(ADD, 'add_new_task');
  expect(await demo.reused()).toBeGreaterThan(0.9);
  await demo.addTask('Pay rent');
  await demo.send('Hello');
  expect(await demo.reused()).toBeGreaterThan(0.9);
  await demo.readAhead();

  const before = await demo.log.locator('> :not(.ending)').allTextContents();
  await page.getByRole('textbox', { name: 'Message' }).fill('Half a thought');
  await page.reload();
  // The engine is new, so what it did not read came from the stored prompt.
  expect(await demo.readAhead()).toBeGreaterThan(0.9);
  await expect(demo.log.locator('> :not(.ending)')).toHaveText(before);
  await demo.button('Send').click();
  await expect(demo.log).toContainText('Half a thought');
  expect(await demo.reused()).toBeGreaterThan(0.9);
});

test('a delete waits for approval, even across a reload', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.addTask(TITLE);
  await demo.send(`Delete ${TITLE}`, 'delete_task');
  await demo.button('Keep it').click();
  await demo.replied();
  await expect(demo.card('delete_task')).toContainText('Declined');
  await expect(demo.tasks).toHaveCount(1);

  await demo.send(`No, do delete ${TITLE}`, 'delete_task');
  await expect(demo.card('delete_task')).toContainText(`Delete “${TITLE}”?`);
  await page.setViewportSize({ width: 360, height: 560 });
  await expect(demo.button('Delete it')).toBeInViewport({ timeout: 5000 });
  await demo.audit();
  await page.reload();
  await demo.button('Delete it').press('Enter');
  await demo.replied();
  await expect(demo.log).toContainText(`“${TITLE}”: deleted.`);
  await expect(demo.card('delete_task')).toBeFocused();
  await expect(demo.tasks).toHaveCount(0);
  await page.setViewportSize({ width: 360, height: 560 });
  await expect(demo.button('Undo')).toBeInViewport();
  await demo.button('Undo').click();
  await expect(demo.tasks).toHaveText([TITLE]);
});

test('a task that is removed by hand takes its question away, even if another takes its title', async ({ demo }) => {
  await demo.loadDefault();
  await demo.addTask(TITLE);
  await demo.send(`Delete ${TITLE}`, 'delete_task');
  await expect(demo.button('Delete it')).toBeVisible();
  await demo.button(`Delete ${TITLE}`).click();
  await expect(demo.tasks).toHaveCount(0);
  await demo.addTask(TITLE);
  await expect(demo.card('delete_task')).toContainText('no longer on the list');
  await expect(demo.button('Delete it')).toBeHidden();
  await demo.button('Skip it').click();
  await demo.replied();
  await expect(demo.tasks).toHaveCount(1);
});

test('Regenerate replaces the reply, and Stop brings the old one back', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.change(ADD, 'add_new_task');
  // This model's vectors mean nothing, so only one of the app's own examples is sure to need no tool.
  await demo.send('I had a long day');
  await expect(demo.log).toContainText(REPLY);

  await demo.loadFile(await recitingModel({ reply: ['Second\n', 'thoughts.'], string: ['Other'] }));
  await demo.go('Assistant');
  await demo.readAhead();
  await demo.holdEngine('writing');
  await demo.button('Regenerate').click();
  await expect(demo.log).toContainText('Second');
  expect(JSON.stringify(await demo.record('chat'))).toContain('Noted.');
  await demo.button('Stop').click();
  await expect(demo.log).toContainText(REPLY);
  await demo.holdEngine();

  await page.getByLabel('Think').check();
  await demo.button('Regenerate').click();
  await expect(demo.log).toContainText('Second thoughts.');
  await demo.replied();
  await expect(demo.log).not.toContainText(REPLY);
  await expect(demo.log.getByRole('article')).toHaveCount(1);
  await expect(demo.tasks).toHaveText([TITLE]);
  await demo.log.getByText('Reasoning').click();
  await expect(demo.log.getByText(THOUGHT)).toBeVisible();
});

test('a double click on Send runs, and a stopped reply stays in the chat', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.readAhead();
  await demo.holdEngine('writing');
  await page.getByRole('textbox', { name: 'Message' }).fill('Tell me everything');
  await demo.button('Send').dblclick();
  await expect(demo.log).toContainText('Assistant: Noted.');
  await demo.button('Stop').click();
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused();
  await demo.holdEngine();

  await demo.send('Go on');
  await expect(demo.log).toContainText(REPLY);
  await demo.replied();
  await page.reload();
  await expect(demo.log).toContainText(`Noted.${STOPPED}You: Go on`);
});

test('New chat can be undone, keeps the focus, and shows in another tab', async ({ demo, page, context }) => {
  await demo.loadDefault();
  await demo.button('Add a task to water the plants').click();
  await demo.expectFocusKept();
  await demo.replied();
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.getByRole('log')).toContainText('Added “water the”.');

  await demo.button('New chat').dblclick();
  await expect(demo.log).toBeHidden();
  await expect(other.getByRole('log')).toBeHidden();
  await demo.expectFocusKept();
  await demo.button('Bring back the last chat').click();
  await expect(demo.log).toContainText('Added “water the”.');
  await expect(other.getByRole('log')).toContainText('Added “water the”.');
});

test('New chat deletes the stored prompt that held the old one', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.send('x'.repeat(1500));
  await demo.replied();
  const before = await page.getByText(/^Ready: /).textContent();
  const old = await demo.record('chat');
  await demo.button('New chat').click();
  await expect(page.getByText(before, { exact: true })).toBeHidden();
  await demo.readAhead();

  await demo.record('chat', old);
  await page.reload();
  // The instructions are stored again, and the long message is not.
  const share = await demo.readAhead();
  expect(share).toBeGreaterThan(0.5);
  expect(share).toBeLessThan(0.8);
});

test('a message or a reply that is too long gets a plain error, and nothing is lost', async ({ demo, page }) => {
  await demo.loadDefault();
  const field = page.getByRole('textbox', { name: 'Message' });
  await field.fill('x'.repeat(9000));
  await field.press('Enter');
  await demo.expectProblem('Send something shorter');
  await expect(field).toHaveValue('x'.repeat(9000));
  await demo.send('Hello');
  await expect(demo.log).toContainText(REPLY);

  await demo.loadFile(await recitingModel({ reply: ['On\n', ' and on', ' and on'], string: ['Other'] }));
  await demo.go('Assistant');
  await demo.send('Tell me everything');
  await demo.expectProblem('was cut off');
});
