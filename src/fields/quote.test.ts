import { expect, test } from 'vitest';
import { pick } from './pick/pick.js';
import { quote } from './quote.js';
import { calling, chatWith, outcomeOf } from './testing/chats.js';

test.each([
  ['Add "Draft the sales report" please', 'the sales report', 'Draft the sales report'],
  ['Add “wash the car”', '', 'wash the car'],
  ['The review says "the best pizza in all of Rome"', 'Rome', 'Rome'],
  ['Add "this" or "that"', '', { asks: [] }],
])('quotation marks bound a quote: %s', async (text, words, expected) => {
  expect(await outcomeOf(quote(), text, words)).toEqual(expected);
});

test('a message that the model does not take for the text that was asked for is offered as a choice', async () => {
  const script = [calling('act', { cake: 'Amara', text: '' }), calling('act', { cake: '', text: '' })];
  const { chat, ran } = chatWith({ cake: pick(['Amara', 'Ruth']), text: quote() }, script);
  await chat.send('Amara wants writing on hers').result;
  await chat.send('we will miss you').result;
  expect([ran, chat.pending.question.choices]).toEqual([[], ['we will miss you']]);
  await chat.send('we will miss you').result;
  expect(ran).toEqual([{ cake: 'Amara', text: 'we will miss you' }]);
});

test('free text that the model gives to a pick too names no item, where other words do', async () => {
  const written = { cake: 'Happy 40th Ruth', text: 'Happy 40th Ruth' };
  const members = { cake: pick(['Amara Nwosu', 'Ruth Goldberg']), text: quote() };
  const { chat, ran } = chatWith(members, [calling('act', written)]);
  await chat.send('Put Happy 40th Ruth on the one for Amara').result;
  expect(ran).toEqual([{ ...written, cake: 'Amara Nwosu' }]);
});

test('words in quotation marks that the model gives to a pick too leave "it" its meaning', async () => {
  const members = { cake: pick(['Amara', 'Ruth'], { default: () => 'Ruth' }), text: quote() };
  const { chat, ran } = chatWith(members, [calling('act', { cake: 'Good luck Emre', text: 'Good luck' })]);
  await chat.send('Put "Good luck Emre" on it').result;
  expect(ran).toEqual([{ cake: 'Ruth', text: 'Good luck Emre' }]);
});
