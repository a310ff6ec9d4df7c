import { expect, test } from 'vitest';
import { entriesOf, withEvent, withoutLastReply } from './entries.js';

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

test('regenerating drops a reply, and never a call', () => {
  expect(withoutLastReply([user, { role: 'assistant', content: 'Hi' }])).toEqual([user]);
  expect(withoutLastReply([user, calling])).toEqual([user, calling]);
});

test('deltas grow their entry, and a retry discards the turn', () => {
  const draft = [
    { type: 'reasoning', text: 'Hm' },
    { type: 'text', text: '\n' },
    { type: 'text', text: 'One' },
    { type: 'text', text: ' moment' },
    { type: 'call-delta', id: 'a', name: 'add_task', input: { title: 'Wa' } },
    { type: 'call-delta', id: 'a', name: 'add_task', input: { title: 'Walk' } },
  ].reduce(withEvent, []);
  expect(draft).toMatchObject([
    { kind: 'reasoning', text: 'Hm' },
    { kind: 'text', text: 'One moment' },
    { kind: 'call', input: { title: 'Walk' }, state: 'writing' },
  ]);
  expect(withEvent(draft, { type: 'retry' })).toEqual([]);
});
