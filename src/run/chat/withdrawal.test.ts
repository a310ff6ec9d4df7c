import { describe, expect, test, vi } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { joinParts } from '../../template/messages.js';
import { call, never, nextTask, roles, scripted } from '../testing/harness.js';
import { startChat } from './chat.js';
import { ModelHolder } from './model-holder.js';

const copy = (chat) => JSON.parse(JSON.stringify(chat.messages));
const annotate = (chat) => {
  chat.messages = chat.messages.map((message) => ({ ...message, metadata: { seen: true } }));
};
const input = { type: 'object' };
const tools = { send: tool({ input, execute: () => 'sent' }), hang: tool({ input, execute: never }) };

describe.each([
  ['while the model reads', [[never]]],
  ['after some words', [['Sure, I', never]]],
  ['inside a call', [[call('send').slice(0, 20), never]]],
  ['in a handler', [call('hang', { to: 'Olaf' })]],
  ['between two turns', [call('send', { to: 'Olaf' }), [never]]],
])('a request that is stopped %s', (_, first) => {
  async function stopped(by) {
    const { model, prompts } = scripted([...first, 'One', 'Two']);
    const chat = model.chat({ tools });
    const controller = new AbortController();
    chat.send('Send a parcel to Olaf', { signal: controller.signal });
    await nextTask();
    annotate(chat);
    if (by === 'stop') chat.stop();
    else controller.abort();
    return { prompts, chat, reloaded: model.chat({ tools, messages: copy(chat) }) };
  }

  test.each(['stop', 'signal'])('by %s is kept from the model, after a reload too', async (by) => {
    const { chat, reloaded, prompts } = await stopped(by);
    for (const each of [chat, reloaded]) {
      await each.send('Thanks').result;
      expect(prompts.at(-1)).toMatch(/Thanks/);
      expect(prompts.at(-1)).not.toContain('Olaf');
      expect(each.messages[0].content).toContain('Olaf');
    }
  });

  test.each([(chat) => chat.send(null), (chat) => chat.regenerate()])('is taken up by %s', async (takeUp) => {
    const { chat, prompts } = await stopped('stop');
    await takeUp(chat).result;
    await chat.send('Thanks').result;
    expect(prompts.slice(-2).map((prompt) => prompt.includes('parcel to Olaf'))).toEqual([true, true]);
  });
});

test('a request that is stopped while the model loads is withdrawn', async () => {
  const chat = startChat(new ModelHolder(never));
  chat.send('Send a parcel to Olaf');
  await nextTask();
  chat.stop();
  expect(chat.messages).toEqual([{ role: 'user', content: 'Send a parcel to Olaf', withdrawn: true }]);
});

test('what is prepared after a stop is the start of the next prompt', async () => {
  const { model, engine, prompts } = scripted([[never], 'Welcome']);
  const prepare = vi.spyOn(engine, 'prepare');
  const chat = model.chat({ tools });
  chat.send('Send a parcel to Olaf');
  await nextTask();
  chat.stop();
  await chat.prepare();
  await chat.send('Thanks').result;
  expect(prompts[1]).toContain(`${joinParts(prepare.mock.calls[0][0].parts)}Thanks`);
});

test('a chat with no tools keeps the request of a stopped answer, and the messages that the app has given', async () => {
  const { model, prompts } = scripted([['Once', never], 'Short']);
  const chat = model.chat({ messages: [{ role: 'user', content: 'My notes' }] });
  chat.send('A story');
  await nextTask();
  chat.stop();
  await chat.send('Shorter').result;
  expect(prompts[1]).toMatch(/My notes.*A story.*Once.*Shorter/s);
});

describe('messages that wait in the queue', () => {
  const other = [
    { role: 'user', content: 'Other' },
    { role: 'assistant', content: 'Yes' },
  ];

  test.each([
    ['at once', () => {}, other],
    ['while the first is answered', nextTask, other],
    ['while the first is answered, and is empty', nextTask, []],
  ])('are aborted if another conversation is assigned %s', async (_, wait, assigned) => {
    const { model, prompts } = scripted(() => [never]);
    const chat = model.chat();
    const runs = [chat.send('Hello'), chat.send('My PIN is 4711'), chat.send(null), chat.regenerate()];
    if (wait === nextTask) await wait();
    chat.messages = assigned;
    for (const run of runs) expect((await run.result).status).toBe('aborted');
    expect(chat.messages).toEqual(assigned);
    expect(prompts.join()).not.toContain('4711');
  });

  test('go on if the app only annotates the history, on every change', async () => {
    const chat = scripted(['One', 'Two']).model.chat();
    chat.subscribe(({ messages }) => messages.every(({ metadata }) => metadata) || annotate(chat));
    await Promise.all([chat.send('A').result, chat.send('B').result]);
    expect(chat.messages.map(({ content }) => content)).toEqual(['A', 'One', 'B', 'Two']);
  });
});

describe('an answer that is being written again', () => {
  async function regenerating(options) {
    let finish;
    const { model, prompts, turns } = scripted(['Old', ['Ne', () => new Promise((done) => (finish = done)), 'w']]);
    const chat = model.chat(options);
    await chat.send('Hi').result;
    const saves = [];
    chat.subscribe(({ messages }) => saves.push(messages.map(({ content }) => content).join()));
    const run = chat.regenerate();
    await nextTask();
    return { chat, run, saves, prompts, turns, finish };
  }

  test.each([() => {}, annotate])('is in every save until the new one is (%#)', async (edit) => {
    const { chat, run, saves, prompts, finish } = await regenerating();
    edit(chat);
    finish();
    await run.result;
    expect([...new Set(saves)]).toEqual(['Hi,Old', 'Hi,New']);
    expect(prompts[1]).not.toContain('Old');
  });

  test('stays after a stop, with what the app has added to it', async () => {
    const { chat, run } = await regenerating();
    annotate(chat);
    const annotated = chat.messages;
    chat.stop();
    await run.result;
    expect(chat.messages).toEqual(annotated);
  });

  test('gets no second answer if the app rewrites it meanwhile', async () => {
    const { chat, run } = await regenerating();
    chat.messages = chat.messages.with(1, { role: 'assistant', content: 'Edited' });
    expect([(await run.result).status, roles(chat)]).toEqual(['aborted', 'user assistant']);
  });

  test("is sampled afresh, whatever made the chat's first answer repeatable", async () => {
    const { turns } = await regenerating({ temperature: 0, seed: 1, topK: 1, topP: 0.9 });
    const sampling = turns.map(({ options: { temperature, seed, topK, topP } }) => ({ temperature, seed, topK, topP }));
    expect(sampling).toEqual([{ temperature: 0, seed: 1, topK: 1, topP: 0.9 }, { topP: 0.9 }]);
  });
});
