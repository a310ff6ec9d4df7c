import { isRight } from '../../bench/assistant/conversation.js';
import { TUNING } from '../../bench/assistant/tuning.js';
import { realModel } from '../../scripts/models/index.js';
import { expect, test } from './fixtures.js';

/** A few of the benchmark's conversations, by their first message. The held-out ones are only for reporting. */
const OPENINGS = [
  'Add a task to water the plants, and a high priority task to pay the rent',
  'Create a high priority task to back up the laptop and a task to dust the shelves',
  'Mark the cake task as done',
  'The passport one is finished',
  'Untick the cake',
  'Change the passport to low priority',
  'Remove Dune',
  'I finished walking the dog, mark it as done',
];

test('with Granite, the assistant leaves the stored list right, and reads little twice', async ({ demo, page }) => {
  const granite = await realModel('Granite-4.0-350M');
  const start = async () => {
    await demo.loadFile(granite);
    await demo.go('Assistant');
    return demo.readAhead();
  };
  await start();

  for (const opening of OPENINGS) {
    const conversation = TUNING.find(({ messages }) => messages[0] === opening);
    await demo.record('tasks', { version: 1, value: conversation.list });
    await page.evaluate(() => new BroadcastChannel('toolmask-demo/tasks').postMessage('changed'));
    await expect(demo.tasks).toHaveCount(conversation.list.length);
    await demo.send(opening);
    await demo.replied({ sayingYes: true });
    const { value } = await demo.record('tasks');
    expect.soft(isRight(conversation, value), await demo.log.innerText()).toBe(true);
    expect.soft(await demo.reused(), opening).toBeGreaterThan(0.9);
    await demo.readAhead();
    if (opening !== OPENINGS.at(-1)) await demo.button('New chat').click();
  }

  await page.reload();
  expect(await start()).toBeGreaterThan(0.9);
  await demo.send('Add a task to feed the cat');
  await demo.replied({ sayingYes: true });
  await expect(demo.tasks.last()).toContainText(/feed the cat/i);
  expect(await demo.reused()).toBeGreaterThan(0.9);
});
