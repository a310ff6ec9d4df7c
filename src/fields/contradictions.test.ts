import { expect, test } from 'vitest';
import { day, fields, number, pick, time } from '../fields.js';
import { calling, chatWith } from './testing/chats.js';

const customer = pick(['Yusuf Demir', 'Mei Tan']);
const product = pick(['lemon tart', 'apple pie']);
const tools = { place: { input: fields({ customer, product }) } };
const ORDERS = ['Mei Tan, lemon tart, 11:00', 'Mei Tan, apple pie, 09:00'];

test.each([
  ["cancel yusuf's lemon tart", "yusuf's lemon tart", []],
  ["cancel yusuf's lemon tart", 'lemon tart', []],
  ['Yusuf Demir wants to cancel his lemon tart', 'lemon tart', []],
  ["cancel mei's lemon tart", 'lemon tart', [{ order: ORDERS[0] }]],
  ['Yusuf says to cancel the lemon tart', 'lemon tart', [{ order: ORDERS[0] }]],
])('"%s" takes no item that is plainly another\'s, where the model writes "%s"', async (text, order, expected) => {
  const { chat, ran } = chatWith({ order: pick(ORDERS) }, [calling('act', { order })], { tools });
  await chat.send(text).result;
  expect(ran).toEqual(expected);
  expect(chat.pending?.question.choices).toEqual(expected.length > 0 ? undefined : [ORDERS[0]]);
});

test('a count goes to the item that it stands before', async () => {
  const calls = ['apple pie', 'lemon tart'].flatMap((each) => calling('act', { product: each, count: '2' }).calls);
  const { chat, ran } = chatWith({ product, count: number({ default: () => 1 }) }, [{ calls }]);
  await chat.send('an apple pie and 2 lemon tarts').result;
  expect(ran).toEqual([
    { product: 'apple pie', count: 1 },
    { product: 'lemon tart', count: 2 },
  ]);
});

test("a new time that another item's label has does not name that item", async () => {
  const members = { order: pick(ORDERS, { default: () => ORDERS[1] }), time: time({ between: ['07:00', '18:00'] }) };
  const { chat, ran } = chatWith(members, [calling('act', { order: '', time: '11' })]);
  await chat.send('they come at 11 instead').result;
  expect(ran).toEqual([{ order: ORDERS[1], time: '11:00' }]);
});

test.each([
  ['1 carot cake tomorow 2pm thx', { count: '2', time: '2pm', day: 'tomorow' }],
  ['She says the 20th.', { count: '20', day: 'the 20th' }],
])('the digits of a day or a time are no count: %s', async (text, written) => {
  const members = { count: number({ default: () => 1 }), day: day(), time: time({ optional: true }) };
  const { chat, ran } = chatWith(members, [calling('act', written)]);
  await chat.send(text).result;
  expect(ran[0].count).toBe(1);
});

test('an answer may name its item in two runs of words', async () => {
  const orders = ['Jo Ortega, carrot cake', 'Jo Silva, ready, apple pie'];
  const { chat, ran } = chatWith({ order: pick(orders) }, [calling('act', { order: 'jo' })]);
  await chat.send('jo has paid').result;
  await chat.send('the apple pie one, silva').result;
  expect(ran).toEqual([{ order: orders[1] }]);
});
