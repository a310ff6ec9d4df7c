import { expect, test } from 'vitest';
import { entriesOf } from './entries.js';

const call = (id) => ({ id, type: 'function', function: { name: 'add_task', arguments: `{"title":"${id}"}` } });
const user = { role: 'user', content: 'Add three' };
const calling = { role: 'assistant', content: null, tool_calls: ['a', 'b', 'c'].map(call) };

test('each call is shown with its own result', () => {
  const entries = entriesOf([
    user,
    calling,
    { role: 'tool', tool_call_id: 'b', content: 'Error: No room.' },
    { role: 'tool', tool_call_id: 'a', content: 'Added.' },
  ]);
  expect(entries).toMatchObject([
    { kind: 'user', text: 'Add three' },
    { input: { title: 'a' }, state: 'done', result: 'Added.' },
    { input: { title: 'b' }, state: 'failed', result: 'No room.' },
    { input: { title: 'c' }, state: 'pending' },
  ]);
});

const reply = { role: 'assistant', content: 'Done.' };
const notesOf = (messages) => entriesOf(messages).flatMap(({ kind, text }) => (kind === 'note' ? text : []));

test.each([
  ['Added.', []],
  ['Error: No room.', ['The list was not changed.']],
  ['The user declined this call, so it did not run.', ['The list was not changed.']],
])('after the result "%s", a reply has the notes %j', (content, notes) => {
  const turn = [user, { ...calling, tool_calls: [call('a')] }, { role: 'tool', tool_call_id: 'a', content }, reply];
  expect(notesOf(turn)).toEqual(notes);
  expect(notesOf([...turn, user, reply])).toEqual([...notes, 'The list was not changed.']);
});

test('a reply that is missing or was stopped is explained', () => {
  const note = 'Stopped before the reply was finished.';
  expect(notesOf([user, user, { ...reply, stopped: true }, user])).toEqual([note, note]);
});
