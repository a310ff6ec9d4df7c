import { conversationsOf, isRight } from '../../bench/assistant/conversation.js';
import { realModel } from '../../scripts/models/index.js';
import { expect, test } from './fixtures.js';

/** A few of the benchmark's conversations, by their first message. The held-out ones are only for reporting. */
const OPENINGS = [
  'What is 12 times 7?',
  'Make the cake high priority',
  'Añade una tarea: comprar pan',
  'The rent is done',
  'Add gym membership',
  'Delete all finished tasks',
];
/** It names a task of the last list, and could mean several things to do with it. */
const UNSURE = 'Dune is out';

test('with Granite, the assistant leaves the stored list right, and reads little twice', async ({ demo, page }) => {
  const granite = await realModel('Granite-4.0-350M');
  const start = async () => {
    await demo.loadFile(granite);
    await demo.go('Assistant');
    return demo.readAhead();
  };
  await start();

  for (const opening of OPENINGS) {
    const conversation = conversationsOf('tuning').find(({ messages }) => messages[0] === opening);
    await demo.record('tasks', { version: 1, value: conversation.list });
    await page.evaluate(() => new BroadcastChannel('toolmask-demo/tasks').postMessage('changed'));
    await expect(demo.tasks).toHaveCount(conversation.list.length);
    for (const message of conversation.messages) {
      await demo.send(message);
      await demo.replied({ sayingYes: true });
    }
    const { value } = await demo.record('tasks');
    expect.soft(isRight(conversation, value), await demo.log.innerText()).toBe(true);
    expect.soft(await demo.reused(), opening).toBeGreaterThan(0.9);
    await demo.button('New chat').click();
    await demo.readAhead();
  }

  // A typed yes approves, and a tool that is pressed in the place of an unsure one is learnt.
  await demo.addTask('Wax the skis');
  await demo.send('Delete the skis task');
  await expect(demo.button('Delete it')).toBeVisible();
  await page.getByRole('textbox', { name: 'Message' }).fill('yeah, go on');
  await page.keyboard.press('Enter');
  await expect(demo.log).toContainText('“Wax the skis”: deleted.');
  await demo.button('New chat').click();
  await demo.send(UNSURE);
  const others = demo.log.getByText('Or did you mean').getByRole('button');
  await expect(others.first()).toBeVisible({ timeout: 120_000 });
  await others.first().click();
  await expect.poll(async () => (await demo.record('corrections'))?.value).toMatchObject([{ text: UNSURE }]);
  await demo.button('New chat').click();
  await demo.readAhead();

  await page.reload();
  expect(await start()).toBeGreaterThan(0.9);
  await demo.send('Add a task to feed the cat');
  await demo.replied({ sayingYes: true });
  await expect(demo.tasks.last()).toContainText(/feed the cat/i);
  expect(await demo.reused()).toBeGreaterThan(0.9);
});
