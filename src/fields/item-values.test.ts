import { expect, test } from 'vitest';
import { day, fields, number, pick, time } from '../fields.js';
import { calling, chatWith, onWednesday } from './testing/chats.js';

onWednesday();

const BOOKINGS = [
  { id: 1, name: 'Rosa', start: '2027-03-09T19:00', people: 5 },
  { id: 2, name: 'Rosa', start: '2027-03-12T19:00', people: 2 },
  { id: 3, name: 'Tom', start: '2027-03-10T12:00', people: 5 },
];
const booking = pick(BOOKINGS, { label: ({ name }) => name });
const tools = { show: { input: fields({ day: day() }) } };

async function outcome(members, written, ...messages) {
  const { chat, ran } = chatWith({ booking, ...members }, [calling('act', written)], { tools });
  for (const message of messages) await chat.send(message).result;
  return ran.length > 0 ? { ...ran[0], booking: ran[0].booking.id } : chat.pending.question.field;
}

test.each([
  [['Rosa paid for yesterday'], { booking: 1 }],
  [['Cancel Rosa on the 12th'], { booking: 2 }],
  [['Cancel Rosa', 'the one on Friday'], { booking: 2 }],
  [['Cancel Rosa on Monday'], 'booking'],
  [['Cancel Rosa yesterday and on Friday'], 'booking'],
])(
  "an item's day tells it from its namesakes: %j",
  async (messages, expected) => expect(await outcome({}, { booking: 'Rosa' }, ...messages)).toEqual(expected),
  30_000,
);

test.each([
  ['Move Rosa to Friday', 'Friday', 'booking'],
  ['Move Rosa from Friday to Monday', 'Friday', { booking: 2, day: '2027-03-15' }],
  ["Tom can't come today. Tomorrow instead", 'today', { booking: 3, day: '2027-03-11' }],
])(
  'the day that it goes to does not, and is never the one that it has: %s',
  async (text, words, expected) => {
    const written = { booking: text.includes('Tom ') ? 'Tom' : 'Rosa', day: words };
    expect(await outcome({ day: day() }, written, text)).toEqual(expected);
  },
  30_000,
);

test('of two numbers, the one that the item has is the old one', async () => {
  const written = { booking: 'Tom', people: '5' };
  expect(await outcome({ people: number() }, written, 'Tom is 6 now, not 5')).toEqual({ booking: 3, people: 6 });
}, 30_000);

test.each([
  ["Rosa's Friday booking", { booking: 2 }],
  ["Tom's Friday booking", 'booking'],
  ["Rosa Smith's Friday booking", 'booking'],
])(
  'a day among the words for an item must be its own: %s',
  async (words, expected) => expect(await outcome({}, { booking: words }, `Cancel ${words}`)).toEqual(expected),
  30_000,
);

test('the new day is found though its words give the time too', async () => {
  const members = { day: day(), time: time({ between: ['09:00', '18:00'] }) };
  const written = { booking: 'Tom', day: 'today', time: '3' };
  const expected = { booking: 3, day: '2027-03-13', time: '15:00' };
  expect(await outcome(members, written, "Tom can't come today, so Saturday at 3")).toEqual(expected);
}, 30_000);
