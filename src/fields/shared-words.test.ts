import { describe, expect, test } from 'vitest';
import { day, field, fields, pick, time } from '../fields.js';
import { calling, chatWith, onWednesday } from './testing/chats.js';

onWednesday();

const members = {
  guest: pick(['Rosa', 'Tom']),
  day: day({ optional: true }),
  time: time({ between: ['09:00', '20:00'], optional: true }),
  waiter: pick(['Kim', 'Rui'], { optional: true }),
  seats: field({
    optional: true,
    find: ({ text }) =>
      [...text.matchAll(/\d+/g)].map(({ 0: digits, index }) => ({
        start: index,
        end: index + digits.length,
        value: Number(digits),
      })),
  }),
};

test.each([
  ['Rosa on 19 March', { day: '19 March' }, { day: '2027-03-19' }],
  ['Rosa on 19 March', { day: '19 March', seats: '19' }, { day: '2027-03-19' }],
  ['Rosa at 4:30', { time: '4:30' }, { time: '16:30' }],
  ['Move Rosa to 4', { time: '4' }, { time: '16:00' }],
  ['Rosa on 19 March, 6 seats', { day: '19 March' }, { day: '2027-03-19', seats: 6 }],
  ['Rosa at 4 pm, 4 seats', { time: '4 pm', seats: '4' }, { time: '16:00', seats: 4 }],
  ['Rosa on Friday at 4', { day: 'Friday', time: '4' }, { day: '2027-03-12', time: '16:00' }],
  ['Rosa on Friday', { day: 'Friday', waiter: 'Rosa' }, { day: '2027-03-12' }],
])(
  '"%s" with %j gives each value to one field',
  async (text, written, values) => {
    const { chat, ran } = chatWith(members, [calling('act', { guest: 'Rosa', ...written })]);
    await chat.send(text).result;
    expect(ran).toEqual([{ guest: 'Rosa', ...values }]);
  },
  30_000,
);

test('an optional field is asked for if the user gave it a name that fits nothing', async () => {
  const { chat } = chatWith(members, [calling('act', { guest: 'Rosa', waiter: 'Zed' })]);
  await chat.send('Rosa with Zed').result;
  expect(chat.pending.question.field).toBe('waiter');
});

test.each([
  ['Book Rosa. And Tom on Friday, please.', [undefined, '2027-03-12']],
  ['Book Rosa and Tom on Friday.', ['2027-03-12', '2027-03-12']],
])('a day that the model gives to both calls is shared only within a sentence: %s', async (text, days) => {
  const calls = ['Rosa', 'Tom'].map((guest) => ({ name: 'act', input: { guest, day: 'Friday' } }));
  const { chat, ran } = chatWith(members, [{ calls }]);
  await chat.send(text).result;
  expect(ran.map(({ day }) => day)).toEqual(days);
});

test.each([
  [{ item: 'Carlos' }, { member: 'Carlos Ruiz' }],
  [{ item: 'Carlos', member: '' }, { member: 'Carlos Ruiz' }],
  [{ item: '' }, {}],
])('a first name that the model gave to another optional field finds its own: %j', async (written, expected) => {
  const members = {
    item: pick(['Ladder', 'Drill'], { optional: true }),
    member: pick(['Carlos Ruiz', 'Lena Fischer'], { optional: true }),
  };
  const { chat, ran } = chatWith(members, [calling('act', written)]);
  await chat.send('What has Carlos borrowed?').result;
  expect(ran).toEqual([expected]);
});

describe("a word that is in several items' names", () => {
  const visits = ['Bella, Frank, Priya', 'Bella, Nadia, Helen', 'Milo, Grace, Marcus', 'Ziggy, Leo, Tomas'];
  const members = { visit: pick(visits, { default: () => visits[2] }), vet: pick(['Helen', 'Tomas']) };

  test.each([
    ['Give that one to Tomas', { visit: 'that one', vet: 'Tomas' }, visits[2]],
    ["Switch Frank's Bella to Helen", { visit: "Frank's Bella", vet: 'Helen' }, visits[0]],
  ])('counts only for the field that has it: %s', async (text, written, visit) => {
    const { chat, ran } = chatWith(members, [calling('act', written)]);
    await chat.send(text).result;
    expect(ran).toEqual([{ visit, vet: written.vet }]);
  });
});

test('"he" may be the item that the last call\'s item stands for', async () => {
  const weighed = [];
  const weigh = {
    input: fields({ pet: pick(['Rocky the dog', 'Luna the cat']) }),
    execute: ({ pet }) => weighed.push(pet),
  };
  const script = [calling('act', { visit: 'Rocky' }), calling('weigh', { pet: '' }), 'Done.'];
  const { chat } = chatWith({ visit: pick(['Rocky at 11', 'Luna at 9']) }, script, { tools: { weigh } });
  await chat.send('Rocky is here').result;
  await chat.send('Weigh him').result;
  expect(weighed).toEqual(['Rocky the dog']);
});

test.each([
  ['Remove book campsite and borrow tent', ['Book campsite', 'Borrow tent']],
  ['Remove book campsite and keep borrow tent', ['Book campsite']],
  ['Remove book campsite and not borrow tent', ['Book campsite']],
])('a list that the model cuts short is read to its end: %s', async (text, expected) => {
  const members = { tasks: pick(['Book campsite', 'Borrow tent'], { many: true }) };
  const { chat, ran } = chatWith(members, [calling('act', { tasks: ['book campsite'] })]);
  await chat.send(text).result;
  expect(ran).toEqual([{ tasks: expected }]);
});
