import { describe, expect, test } from 'vitest';
import { scriptedModel } from '../../adapters/test/index.js';
import { day, fields, pick, quote } from '../../fields.js';
import { calling, onWednesday } from '../testing/chats.js';

onWednesday();

const task = pick(['Ring the bank', 'Buy birdseed']);
const INPUTS = {
  add: [{ title: quote() }, 'add milk'],
  finish: [{ task }, 'tick off the laundry'],
  move: [{ task, due: day() }, 'push the laundry to Monday'],
  remove: [{ task }, 'delete the laundry'],
};

/** `likeliest` says what the examples make of each text: a tool, or the chances of each and of none. */
function chatThatChooses(likeliest, script) {
  const ran = [];
  const tools = Object.fromEntries(
    Object.entries(INPUTS).map(([name, [members, example]]) => [
      name,
      { input: fields(members), examples: [example], execute: (input) => ran.push([name, input]), reply: () => name },
    ]),
  );
  const model = scriptedModel(script);
  const asked = [];
  model.internals.engine.choose = async (_, { message }) => {
    asked.push(message);
    const given = likeliest[message] ?? null;
    const sure = [...Object.keys(tools), null].map((name) => (name === given ? 0.9996 : 0.0001));
    return { chances: Array.isArray(given) ? given : sure, isFollowUp: false, readTokens: 0 };
  };
  return { chat: model.chat({ tools }), ran, asked };
}

/** The tool that the fields turn these chances to. The script calls `add` with the whole text, whatever that tool is. */
async function favourite(text, chances, chat) {
  chat ??= chatThatChooses({ [text]: chances }, [calling('add', { title: text }), 'No.']).chat;
  const { calls, status } = await chat.send(text).result;
  // A turn that is held to no tool has its call refused.
  if (calls.length === 0 && status === 'answered') return null;
  const [{ name, confidence, alternatives }] = calls;
  return confidence > alternatives[0].chance ? name : alternatives[0].name;
}

test.each([
  ['Push ring the bank to Monday', [0.9, 0, 0.1, 0, 0], 'move'],
  ['Push the bank ringing to Monday', [0.95, 0, 0.05, 0, 0], 'move'],
  ['Feed the cat by Monday', [0.4, 0, 0.6, 0, 0], 'add'],
  ['The birdseed is for Friday', [0, 0.6, 0.4, 0, 0], 'move'],
  ['The birdseed is sorted', [0, 0.4, 0.6, 0, 0], 'finish'],
  ['Move something', [0.01, 0, 0.98, 0, 0.01], 'move'],
  ['Nice weather', [0, 0.45, 0, 0, 0.55], null],
])('what the fields find in "%s" turns %j to %s', async (text, chances, name) => {
  expect(await favourite(text, chances)).toBe(name);
});

test.each([
  ["oh sorry, it's the birdseed", 'move'],
  ['delete the birdseed', 'remove'],
])('after "Which task?", "%s" goes to %s', async (text, name) => {
  const script = [calling('move', { task: '', due: 'Friday' }), calling('add', { title: text })];
  const made = chatThatChooses({ 'Push one to Friday': 'move', [text]: [0, 0, 0.01, 0.99, 0] }, script);
  expect((await made.chat.send('Push one to Friday').result).text).toBe('Which task?');
  expect(await favourite(text, undefined, made.chat)).toBe(name);
});

describe('a message with several clauses', () => {
  test.each([
    ['Bought the birdseed, add clean the feeder', 'Bought the birdseed', 'add clean the feeder'],
    ['Tick off the birdseed and add clean the feeder', 'Tick off the birdseed', 'add clean the feeder'],
    ['Birdseed is done. Add clean the feeder', 'Birdseed is done.', 'Add clean the feeder'],
    ['Tick birdseed, add clean the feeder', 'Tick birdseed', 'add clean the feeder'],
    ['Got the birdseed + add clean the feeder', 'Got the birdseed', 'add clean the feeder'],
  ])('gets a call for each request: %s', async (text, first, second) => {
    const script = [calling('finish', { task: 'birdseed' }), calling('add', { title: 'clean the feeder' })];
    const { chat, ran } = chatThatChooses({ [first]: 'finish', [second]: 'add' }, script);
    expect((await chat.send(text).result).text).toBe('finish\nadd');
    expect(ran).toEqual([
      ['finish', { task: 'Buy birdseed' }],
      ['add', { title: 'clean the feeder' }],
    ]);
    expect(chat.messages[0].content).toBe(text);
    expect(chat.messages[1].tool_calls.map(({ answersTo }) => answersTo)).toEqual([first, second]);
  });

  test('gives a second tool that is called by its name the item of the first', async () => {
    const script = [calling('finish', { task: 'birdseed' }), calling('remove', { task: '' })];
    const { chat, ran } = chatThatChooses({ 'The birdseed came': 'finish', remove: 'remove' }, script);
    await chat.send('The birdseed came and remove').result;
    expect(ran).toEqual(['finish', 'remove'].map((name) => [name, { task: 'Buy birdseed' }]));
  });

  test('is a request if one clause plainly is, though the whole looks like small talk', async () => {
    const script = [calling('finish', { task: 'birdseed' })];
    const { chat, ran } = chatThatChooses({ 'I got the birdseed.': 'finish' }, script);
    await chat.send('Good evening. I got the birdseed. Many thanks').result;
    expect(ran).toEqual([['finish', { task: 'Buy birdseed' }]]);
  });

  test('gives no call the values of another request, and keeps one that waits for an answer', async () => {
    const script = [calling('move', { task: 'birdseed', due: 'Friday' }), calling('move', { task: 'bank', due: '' })];
    const likeliest = { 'Push the birdseed to Friday': 'move', 'postpone the bank': 'move' };
    const { chat, ran } = chatThatChooses(likeliest, script);
    expect((await chat.send('Push the birdseed to Friday and postpone the bank').result).text).toBe('move\nWhich due?');
    await chat.send('Monday').result;
    expect(ran).toEqual([
      ['move', { task: 'Buy birdseed', due: '2027-03-12' }],
      ['move', { task: 'Ring the bank', due: '2027-03-15' }],
    ]);
  });

  test.each([
    ['The birdseed came. Delete it', { 'The birdseed came.': 'finish', 'Delete it': 'remove' }],
    ['Delete the birdseed. Thanks', { 'Delete the birdseed.': 'remove', Thanks: [0, 0.6, 0, 0, 0.4] }],
    ['Bad news! Delete the birdseed', { 'Bad news!': [0.8, 0, 0, 0, 0.2], 'Delete the birdseed': 'remove' }],
    ['One thing: delete the birdseed', { 'One thing': 'add', 'delete the birdseed': 'remove' }],
  ])('may be one request: %s', async (text, likeliest) => {
    const { chat, ran } = chatThatChooses({ ...likeliest, [text]: 'remove' }, [
      calling('remove', { task: 'birdseed' }),
    ]);
    expect((await chat.send(text).result).text).toBe('remove');
    expect(ran).toEqual([['remove', { task: 'Buy birdseed' }]]);
  });

  test.each(['Add "ring Jo, and delete the birdseed"', `Add ${'this, '.repeat(9)}and that`])(
    'is read once if they are quoted, or many: %s',
    async (text) => {
      const { chat, asked } = chatThatChooses({ [text]: 'add' }, [calling('add', { title: '' })]);
      await chat.send(text).result;
      expect(asked).toEqual([text]);
    },
  );
});
