import { expect, REPLY, test } from './fixtures.js';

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
  await expect(demo.card('add_new_task')).toContainText('Not run yet');

  await demo.button(/^Download \(\d+ kB\) tiny-GGUF/).click();
  await expect(demo.card('delete_task')).toContainText('Delete “Buy milk”?');
  await demo.replied({ sayingYes: true });
  await expect(demo.tasks).toHaveText([/Pay rent/, 'Buy tea']);
  expect(await demo.record('tasks')).toMatchObject({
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

test('a damaged chat can be set aside or replaced, and chats are then saved again', async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.record('chat', { version: 1, value: [{ role: 'user' }] });
  await page.reload();
  await demo.button('Set it aside and start afresh').click();
  await demo.send('A new start');
  await demo.replied();
  await page.reload();
  await expect(demo.log).toContainText(REPLY);
  await expect(page.getByRole('alert')).toBeHidden();

  // This one has the right shape, so only a run finds the fault.
  await demo.record('chat', { version: 1, value: [{ role: 'user', content: 'Hello', images: ['a.png'] }] });
  await page.reload();
  await demo.button('Continue').click();
  await demo.expectProblem('Start a new chat');
  await demo.button('New chat').click();
  await demo.send('Another start');
  await expect(demo.log).toContainText(REPLY);
});

test('the rest of what release 1.0 saved opens too: a refusal, a JSON result, and a waiting call with a priority', async ({
  demo,
  page,
}) => {
  const calling = (...calls) => ({
    role: 'assistant',
    content: null,
    tool_calls: calls.map(([id, name, input]) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    })),
  });
  const value = [
    { role: 'user', content: 'Delete the rent' },
    calling(['a', 'list_tasks', {}], ['b', 'delete_task', { title: 'Pay rent' }]),
    { role: 'tool', tool_call_id: 'a', content: JSON.stringify(VERSION_1.tasks.value) },
    { role: 'tool', tool_call_id: 'b', content: 'The user chose to keep this task.' },
    { role: 'assistant', content: 'It stays.' },
    { role: 'user', content: 'Swap the milk for urgent tea, and tick the rent' },
    calling(
      ['c', 'delete_task', { title: 'Buy milk' }],
      ['d', 'add_task', { title: 'Buy tea', priority: 'high' }],
      ['e', 'complete_task', { title: 'Pay rent' }],
    ),
  ];
  await demo.loadDefault();
  await demo.record('tasks', VERSION_1.tasks);
  await demo.record('chat', { version: 1, value });
  await page.reload();
  await expect(demo.log).toContainText(/Declined.*It stays/);
  await demo.replied({ sayingYes: true });
  expect((await demo.record('tasks')).value).toMatchObject([
    { title: 'Pay rent', priority: 'high', done: true },
    { title: 'Buy tea', priority: 'high', done: false },
  ]);
  expect((await demo.record('chat')).value.slice(0, 6)).toEqual(value.slice(0, 6));
});
