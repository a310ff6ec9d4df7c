import { expect, test } from 'vitest';
import { fields, number, pick, time } from '../fields.js';
import { calling, chatWith } from './testing/chats.js';

const customer = pick(['Yusuf Demir', 'Mei Tan']);
const product = pick(['lemon tart', 'apple pie']);
const tools = { place: { input: fields({ customer, product }) } };
const ORDERS = ['Mei Tan, lemon tart, 11:00', 'Mei Tan, apple pie, 09:00'];

test.each([
  ["cancel yusuf's lemon tart", "yusuf's lemon tart", []],
  ["cancel yusuf's lemon tart", 'lemon tart', []],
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
