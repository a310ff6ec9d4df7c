import { expect, test } from './fixtures.js';

test('a task can be ticked, renamed and given a priority by hand, and two tabs share the list', async ({
  demo,
  page,
  context,
}) => {
  const other = await context.newPage();
  await other.goto(page.url());
  await demo.addTask('Pay rent');
  await demo.addTask('Buy milk');
  await other.getByRole('checkbox', { name: 'Pay rent' }).click();
  await expect(page.getByRole('checkbox', { name: 'Pay rent' })).toBeChecked();

  await demo.button('Edit Buy milk').click();
  await page.getByLabel('Title').fill(' pay  RENT');
  await page.getByLabel('Priority').selectOption('high');
  await demo.button('Save').click();
  await expect(page.getByRole('alert')).toHaveText('"pay RENT" is already on the list.');
  await demo.audit();
  await page.getByLabel('Title').fill('Buy tea');
  await page.keyboard.press('Enter');
  await expect(demo.tasks).toHaveText(['Pay rent', /Buy tea\s*high priority/]);
  await expect(demo.tasks.last()).toBeFocused();

  // An editor that is open saves only what was edited in it.
  await demo.button('Edit Buy tea').click();
  await page.getByLabel('Due day').fill('2031-03-14');
  await other.getByRole('button', { name: 'Edit Buy tea' }).click();
  await other.getByLabel('Priority').selectOption('low');
  await other.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByLabel('Priority')).toHaveValue('low');
  await demo.button('Save').click();
  await expect(demo.tasks.last()).toHaveText(/Buy tea due Fri,? 14 Mar 2031\s*low priority/);
});

test('a double click deletes one task, and Undo puts each back in its place', async ({ demo }) => {
  for (const title of ['One', 'Two', 'Three']) await demo.addTask(title);
  await demo.button('Delete One').dblclick({ delay: 100 });
  await expect(demo.tasks).toHaveText(['Two', 'Three']);
  await expect(demo.tasks.first().and(demo.page.locator(':focus-within'))).toBeVisible();
  await demo.button('Delete Three').click();
  await expect(demo.tasks).toHaveText(['Two']);
  await demo.button('Undo').click();
  await expect(demo.tasks).toHaveCount(2);
  await demo.button('Undo').click();
  await expect(demo.tasks).toHaveText(['One', 'Two', 'Three']);
});

test('a long title is kept whole, a new task comes into view, and a complaint goes as one types', async ({
  demo,
  page,
}) => {
  await demo.button('Add task').click();
  await expect(page.getByRole('alert')).toHaveText('A task needs a title.');
  const value = Array.from({ length: 40 }, (_, index) => ({ title: `Task ${index}`, priority: 'normal', done: false }));
  await demo.record('tasks', { version: 1, value });

  const title = 'Ask the council whether the old oak by the school gate may be cut back';
  await page.getByLabel('New task').focus();
  await page.keyboard.insertText(title);
  await expect(page.getByRole('alert')).toBeHidden();
  await page.keyboard.press('Enter');
  await expect(demo.tasks.nth(40)).toHaveText(title);
  await expect(demo.tasks.nth(40)).toBeInViewport({ ratio: 0.9 });
});
