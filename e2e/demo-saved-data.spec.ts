import { expect, REPLY, test } from './demo/fixtures.js';

// Users have these records. Do not change them: a new format gets a new version and a test of its own.
const VERSION_1 = {
  tasks: {
    version: 1,
    value: [
      { title: 'Pay rent', priority: 'high', done: false },
      { title: 'Buy milk', priority: 'normal', done: true },
    ],
  },
  chat: {
    version: 1,
    value: [
      { role: 'user', content: 'Hello' },
      { role: 'assistant', content: 'Hello there.', reasoning_content: 'A greeting.' },
      { role: 'user', content: 'Swap the milk for tea' },
      {
        role: 'assistant',
        content: null,
        tool_calls: [
          { id: 'a', type: 'function', function: { name: 'list_tasks', arguments: '{}' } },
          { id: 'b', type: 'function', function: { name: 'delete_task', arguments: '{"title":"Buy milk"}' } },
          { id: 'c', type: 'function', function: { name: 'add_task', arguments: '{"title":"Buy tea"}' } },
        ],
      },
      { role: 'tool', tool_call_id: 'a', content: 'Pay rent, Buy milk' },
    ],
  },
  settings: { version: 1, value: { model: 'someone/tiny-GGUF:Q8_0' } },
};

test('version 1 records open, and their paused chat goes on', async ({ demo, page }) => {
  await expect(page.getByText('No tasks yet')).toBeVisible();
  for (const [key, record] of Object.entries(VERSION_1)) await demo.record(key, record);
  await page.reload();
  await expect(demo.tasks).toHaveText([/Pay rent\s*high priority/, 'Buy milk']);
  await expect(page.getByRole('checkbox', { name: 'Buy milk' })).toBeChecked();
  await expect(demo.log).toContainText('Hello there.');
  await expect(demo.card('add_task')).toContainText('Not run yet');

  await demo.button(/^Download \(\d+ kB\) tiny-GGUF/).click();
  await demo.button('Delete it').dblclick();
  await expect(demo.log).toContainText(REPLY);
  await expect(demo.tasks).toHaveText([/Pay rent/, 'Buy tea']);
  expect(await demo.record('tasks')).toEqual({
    version: 1,
    value: [VERSION_1.tasks.value[0], { title: 'Buy tea', priority: 'normal', done: false }],
  });
});

for (const [kind, record] of Object.entries({
  'from a later version': { version: 2, value: [] },
  'that is damaged': { version: 1, value: [{ title: 7 }] },
})) {
  test(`a record ${kind} is left as it is, and the page says that it is not saving`, async ({ demo, page }) => {
    await expect(page.getByText('No tasks yet')).toBeVisible();
    await demo.record('tasks', record);
    await page.reload();
    await expect(page.getByRole('alert')).toContainText('will be lost when this page closes');
    await demo.addTask('Pay rent');
    expect(await demo.record('tasks')).toEqual(record);
    if (record.version === 2) await demo.audit();
  });
}
