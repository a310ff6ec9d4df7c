import { expect, test } from 'vitest';
import { fields } from '../../fields/fields.js';
import { pick } from '../../fields/pick/pick.js';
import { call, roles, scripted } from '../testing/harness.js';

const CHANCES = { yes: [0.9, 0, 0.1], no: [0, 0.9, 0.1] };

/** A chat that waits for the approval of `remove`, on an engine that knows "yes" and "no" and nothing else. */
async function waiting(replies, { request = 'Remove Rosa', needsApproval = true } = {}) {
  const { model, engine, prompts } = scripted(replies);
  const asked = [];
  engine.choose = async (_, { message }) => {
    asked.push(message);
    return { chances: CHANCES[message] ?? [0.3, 0.3, 0.4], isFollowUp: false, readTokens: 0 };
  };
  const ran = [];
  const toolFor = (name) => ({
    input: fields({ who: pick(['Rosa', 'Tom']) }),
    execute: ({ who }) => ran.push(`${name} ${who}`),
    reply: () => 'Done.',
  });
  const tools = { remove: { ...toolFor('remove'), needsApproval }, book: toolFor('book') };
  const chat = model.chat({ tools });
  await chat.send(request).result;
  const reload = () => model.chat({ tools, messages: JSON.parse(JSON.stringify(chat.messages)) });
  return { chat, reload, ran, prompts, asked };
}

const REMOVE = call('remove', { who: 'Rosa' });

test('a yes approves nothing, and has the same call wait again, after a reload too', async () => {
  const { chat: first, reload, ran, prompts } = await waiting([REMOVE]);
  const chat = reload();
  for (let times = 0; times < 2; times++) expect((await chat.send('yes').result).status).toBe('paused');
  expect(chat.pending).toMatchObject({ name: 'remove', input: { who: 'Rosa' } });
  expect((await chat.approve(first.pending.id).result).error.code).toBe('not-pending');
  expect([ran, prompts.length]).toEqual([[], 1]);
  await chat.approve(chat.pending.id).result;
  expect(ran).toEqual(['remove Rosa']);
});

test.each(['yes', 'no'])('a %s fails in a tab whose call another has run', async (typed) => {
  const { chat, reload, ran } = await waiting([REMOVE]);
  const stale = reload();
  await chat.approve(chat.pending.id).result;
  const { error } = await stale.send(typed).result;
  expect([error.code, stale.pending, ran]).toEqual(['not-pending', undefined, ['remove Rosa']]);
});

test('it waits even if `needsApproval` would now let it through', async () => {
  const verdicts = [true, false];
  const { chat, ran } = await waiting([REMOVE], { needsApproval: () => verdicts.shift() });
  expect([(await chat.send('yes').result).status, ran]).toEqual(['paused', []]);
});

test('the calls behind it come back with the words of their request, and those before it do not', async () => {
  const calls = call('book', { who: 'Rosa' }) + REMOVE + call('book', { who: 'Tom' });
  const { chat, ran } = await waiting([calls], { request: 'Book Rosa, remove Rosa and book Tom' });
  await chat.send('yes').result;
  await chat.send('yes').result;
  await chat.approve(chat.pending.id).result;
  expect(ran).toEqual(['book Rosa', 'remove Rosa', 'book Tom']);
});

test('a no ends the run with no text, and the chat goes on', async () => {
  const { chat, ran, prompts } = await waiting([REMOVE, call('book', { who: 'Tom' })]);
  expect(await chat.send('no').result).toMatchObject({ status: 'answered', text: '', calls: [] });
  expect([chat.pending, chat.state.status, roles(chat), prompts.length]).toEqual([
    undefined,
    'idle',
    'user assistant tool user',
    1,
  ]);
  await chat.send('Book Tom').result;
  expect(ran).toEqual(['book Tom']);
});

test('any other message is a new request, and a yes after it is the model’s to read', async () => {
  const { chat, ran, asked } = await waiting([REMOVE, call('book', { who: 'Tom' }), 'Good.']);
  await chat.send('Book Tom').result;
  expect((await chat.send('yes').result).text).toBe('Good.');
  expect([ran, asked]).toEqual([['book Tom'], ['Book Tom']]);
});

test('a message for which the app has named the tool is not judged', async () => {
  const { chat, asked } = await waiting([REMOVE, 'Fine.']);
  expect((await chat.send('yes', { toolChoice: 'none' }).result).text).toBe('Fine.');
  expect(asked).toEqual([]);
});

test('a yes does not bring back a request that was stopped', async () => {
  const { chat, asked } = await waiting([REMOVE, 'Hello.']);
  chat.messages = [{ ...chat.messages[0], withdrawn: true }, ...chat.messages.slice(1)];
  expect([(await chat.send('yes').result).text, asked]).toEqual(['Hello.', []]);
});

test.each([
  ['declined', REMOVE, (chat) => chat.deny(chat.pending.id), 'I did not do it. Nothing has changed.'],
  ['refused in words', REMOVE, (chat) => chat.send('no'), 'I did not do it. Nothing has changed.'],
  ['cancelled behind one that ran', call('book', { who: 'Tom' }) + REMOVE, () => ({}), 'I did not do that one.'],
])('the next prompt, and not the history, answers a call that was %s', async (_, calls, decide, answer) => {
  const { chat, prompts } = await waiting([calls, 'Good.'], { request: 'Book Tom and remove Rosa' });
  await decide(chat).result;
  await chat.send('Lovely').result;
  expect(prompts[1].split(answer)).toEqual([expect.stringContaining('did not run'), expect.stringContaining('Lovely')]);
  expect(JSON.stringify(chat.messages)).not.toContain(answer);
});
