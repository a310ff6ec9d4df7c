import { describe, expect, test } from 'vitest';
import { fields } from '../fields.js';
import { calling, chatWith, outcomeOf } from '../testing/chats.js';
import { pick } from './pick.js';

const NAMES = [
  ...['Pay rent', 'Pay the water bill', '🎂 Bake a cake for Lena', 'Call mum', 'Milk', 'Invoice 1041', 'Buy bread'],
  ...['Anna Schmidt', 'Anna Kowalska', 'Chloé Martin', 'John Doe', 'Mark Twain', 'Will Byers', 'Christopher Lee'],
  ...['Оплата счетов', '王小明', '김민수', 'Große Straße', 'محمد علي'],
];

describe('a name', () => {
  test.each([
    ['the cake', '🎂 Bake a cake for Lena'],
    ['🎂', '🎂 Bake a cake for Lena'],
    ['RENT', 'Pay rent'],
    ['chloe', 'Chloé Martin'],
    ['Jonh', 'John Doe'],
    ['ana schmitd', { asks: ['Anna Schmidt'] }],
    ['Ana Schmitd', 'Anna Schmidt'],
    ["Kowalska's", 'Anna Kowalska'],
    ['Chris', 'Christopher Lee'],
    ['Will', 'Will Byers'],
    ['счета', 'Оплата счетов'],
    ['小明', '王小明'],
    ['김민수를', '김민수'],
    ['grosse strasse', 'Große Straße'],
    ['مُحَمَّد', 'محمد علي'],
    ['Anna', { asks: ['Anna Schmidt', 'Anna Kowalska'] }],
    ['Anna Smith', { asks: ['Anna Schmidt', 'Anna Kowalska'] }],
    ['the gas bill', { asks: ['Pay the water bill'] }],
    ['call the dentist', { asks: ['Call mum'] }],
    ['oat milk', { asks: ['Milk'] }],
    ['invoice 1042', { asks: ['Invoice 1041'] }],
    ['a cake', '🎂 Bake a cake for Lena'],
    ['Invoice A', { asks: ['Invoice 1041'] }],
    ['Mary', { asks: [] }],
    ['the tent', { asks: [] }],
  ])('%s', async (words, expected) => {
    expect(await outcomeOf(pick(NAMES, { default: () => 'Buy bread' }), `Please do ${words}.`, words)).toEqual(
      expected,
    );
  });

  test("may be written by the model as the item's label, unless the user's words say otherwise", async () => {
    expect(await outcomeOf(pick(NAMES), 'I bought the bread', 'Buy bread')).toBe('Buy bread');
    expect(await outcomeOf(pick(NAMES), 'Book Jonh', 'John')).toBe('John Doe');
    expect(await outcomeOf(pick(NAMES), 'The gas bill is paid', 'Pay the water bill')).toHaveProperty('asks');
    expect(await outcomeOf(pick(NAMES), 'Book Anna', 'Anna Schmidt')).toHaveProperty('asks');
    expect(await outcomeOf(pick(NAMES), 'Book somebody', 'John Doe')).toHaveProperty('asks');
  });

  test.each([
    ["Cancel Rui's massage", 'Rui', 'Rui massage'],
    ['Cancel the massage for Rui', 'massage', 'Rui massage'],
    ['Rui rang, so cancel the massage', 'massage', 'Rui massage'],
    ['Rui rang about the massage, so cancel that', 'that', 'Rui massage'],
    ["Cancel Rui, and move Kim's massage", 'Rui', { asks: ['Rui massage', 'Rui haircut'] }],
    ["Cancel Rui, but keep Rui's massage", 'Rui', { asks: ['Rui massage', 'Rui haircut'] }],
  ])('is completed by the rest of "%s"', async (text, words, expected) => {
    expect(await outcomeOf(pick(['Rui massage', 'Rui haircut', 'Kim massage']), text, words)).toEqual(expected);
  });

  test.each([
    ['I paid the water bill', 'paid the water bill', 'Pay the water bill'],
    ['The water bill payment went through', 'water bill payment', 'Pay the water bill'],
    ['Kowalska is late, so move the booking', 'late', 'Anna Kowalska'],
    ["chloe's mum rang", "chloe's", 'Chloé Martin'],
    ['Do the gas bill', 'bill', { asks: ['Pay the water bill'] }],
    ['Kowalska rang, so cancel Rui', 'Rui', { asks: ['Anna Kowalska'] }],
    ['I paid the rent, so drop the insurance', 'insurance', { asks: ['Pay rent'] }],
    ['remvoe bread', 'bread', 'Buy bread'],
    ['sell bread', 'bread', { asks: ['Buy bread'] }],
  ])('in "%s" is found by code, where the model points at "%s"', async (text, words, expected) => {
    const names = NAMES.filter((name) => name !== 'Call mum');
    expect(await outcomeOf(pick(names), text, words, { tool: { examples: ['remove the shopping'] } })).toEqual(
      expected,
    );
  });

  test("has a word that is small only in another of the app's languages", async () => {
    const member = pick(['Van', 'Car'], { locale: ['en', 'nl'], default: () => 'Car' });
    expect(await outcomeOf(member, 'I have washed the van', 'the van')).toBe('Van');
  });

  test('that the model leaves out does not give way to the default', async () => {
    const member = pick(NAMES, { default: () => 'Milk' });
    expect(await outcomeOf(member, 'Cancel John Doe', '')).toBe('John Doe');
    expect(await outcomeOf(member, 'Cancel John', '')).toBe('John Doe');
    expect(await outcomeOf(member, 'Cancel', '')).toBe('Milk');
  });

  test('is found among 10,000, under any of its labels', async () => {
    const items = Array.from({ length: 10_000 }, (_, id) => ({ id, name: `Client ${id}`, alias: undefined }));
    items[7777].alias = 'Bartholomew';
    const member = pick(items, { label: ({ name, alias }) => [name, alias] });
    expect(await outcomeOf(member, 'client 4242')).toBe(items[4242]);
    expect(await outcomeOf(member, 'bartolomew')).toBe(items[7777]);
  }, 30_000);
});

describe('a word that only points', () => {
  const following = (...texts) => ({
    messages: texts.flatMap((content) => [
      { role: 'user', content: 'Well?' },
      { role: 'assistant', content },
    ]),
  });

  test.each([
    ['Cancel it', 'it', ['Call mum is due.'], 'Call mum'],
    ['I did that one', 'that one', ['Milk?', 'Call mum is due.'], 'Call mum'],
    ['Cancel it', 'it', ['Milk, Call mum'], { asks: ['Milk', 'Call mum'] }],
    ['Cancel it', 'it', ['Call mum is due.', 'Hello!'], { asks: [] }],
    ['Cancel', '', ['Call mum is due.'], 'Call mum'],
    ['Do that', '', ['Call mum is due.'], 'Call mum'],
    ['Book an act', '', ['Call mum is due.'], { asks: ['Call mum'] }],
    ['Do that for Zorblax', '', ['Call mum is due.'], { asks: ['Call mum'] }],
    ['The second one', '', ['Milk, Call mum, Pay rent'], 'Call mum'],
    ['Cancel the cake thing', 'thing', [], { asks: ['🎂 Bake a cake for Lena'] }],
    ['Cancel Zorblax', 'Zorblax', ['Call mum is due.'], { asks: [] }],
    ['I fed the cat, tick it off', 'it', ['Call mum is due.'], { asks: ['Call mum'] }],
    ['The cake is for that', 'for that', ['Call mum is due.'], '🎂 Bake a cake for Lena'],
    ['The second one', 'second one', ['Milk, Call mum, Pay rent'], 'Call mum'],
    ['The last one', 'last one', ['Milk, Call mum, Pay rent'], 'Pay rent'],
    ['The fifth one', 'fifth one', ['Milk, Call mum, Pay rent'], { asks: [] }],
  ])(
    '%s (%s) after %j',
    async (text, words, earlier, expected) => {
      expect(await outcomeOf(pick(NAMES), text, words, following(...earlier))).toEqual(expected);
    },
    30_000,
  );

  test('means the item that the user asked about, if the answer named others too', async () => {
    const messages = [
      { role: 'user', content: 'When is the rent due?' },
      { role: 'assistant', content: 'Milk: today. Pay rent: Friday.' },
    ];
    expect(await outcomeOf(pick(NAMES), 'Cancel it', 'it', { messages })).toBe('Pay rent');
  });

  test('means the default first', async () => {
    const member = pick(NAMES, { default: () => 'Milk', locale: ['en', 'de'] });
    expect(await outcomeOf(member, 'Cancel it', 'it', following('Call mum'))).toBe('Milk');
    expect(await outcomeOf(member, 'Lösch das', 'das')).toBe('Milk');
  });

  test('is not assumed where the message names an item of another list', async () => {
    const tools = { enrol: { input: fields({ pupil: pick(['Kofi', 'Daisy']) }) } };
    const lesson = pick(['Daisy Tuesday'], { default: () => 'Daisy Tuesday' });
    expect(await outcomeOf(lesson, 'kofi has paid', '', { tools })).toEqual({ asks: [] });
    expect(await outcomeOf(lesson, 'she has paid', '', { tools })).toBe('Daisy Tuesday');
  });

  test('means the very item that the last call picked, among namesakes', async () => {
    const items = [1, 2].map((id) => ({ id, name: 'Tom' }));
    const script = [calling('act', { who: 'Tom' }), calling('act', { who: 'him' })];
    const { chat, ran } = chatWith({ who: pick(items, { label: ({ name }) => name }) }, script);
    await chat.send('Greet Tom').result;
    expect(chat.pending.question.choices).toEqual(['Tom (1)', 'Tom (2)']);
    await chat.send('Tom (2)').result;
    await chat.send('Greet him again').result;
    expect(ran).toEqual([{ who: items[1] }, { who: items[1] }]);
  });
});

describe('many', () => {
  const groups = { 'all tasks': () => true, 'all paid tasks': (name) => name.startsWith('Pay'), nothing: () => false };
  const member = pick(NAMES.slice(0, 5), { many: true, groups });

  test.each([
    ['Drop milk and the rent', ['milk', 'the rent'], ['Milk', 'Pay rent']],
    ['Drop all my paid tasks', ['all my paid tasks'], NAMES.slice(0, 2)],
    ['Drop milk and the rent', ['milk and the rent'], ['Milk', 'Pay rent']],
    ['Drop milk, expired', ['milk', 'expired'], ['Milk']],
    ['Drop milk and the eggs', ['milk', 'eggs'], { asks: ['Milk'] }],
    ['Drop all tasks, but not the cake', [], { asks: NAMES.slice(0, 5) }],
    ['Drop all paid tasks', ['all'], NAMES.slice(0, 2)],
    ['Drop all paid tasks', [], NAMES.slice(0, 2)],
    ['Drop the bread', ['all tasks'], { asks: NAMES.slice(0, 5) }],
    ['Drop all tasks, but not the cake', ['all tasks'], { asks: NAMES.slice(0, 5) }],
    ['Drop all tasks from last week', ['all tasks'], { asks: NAMES.slice(0, 5) }],
    ['Drop all tasks', 'all tasks', NAMES.slice(0, 5)],
    ['Drop nothing', ['nothing'], []],
    ['Drop all old tasks', ['all old tasks'], { asks: NAMES.slice(0, 5) }],
    ['Drop all tasks that are not paid', ['all tasks that are not paid'], { asks: NAMES.slice(0, 5) }],
  ])('%s', async (text, words, expected) => expect(await outcomeOf(member, text, words)).toEqual(expected));

  test.each([
    ['The cake is that', ['cake', 'is that'], [NAMES[2]]],
    ['Drop the cake one', ['the cake', 'one'], [NAMES[2]]],
    ['Drop it and the cake', ['it', 'the cake'], ['Call mum', NAMES[2]]],
  ])('%s, after talk of another item', async (text, words, expected) => {
    const messages = [
      { role: 'user', content: 'What is next?' },
      { role: 'assistant', content: 'Call mum is due.' },
    ];
    expect(await outcomeOf(member, text, words, { messages })).toEqual(expected);
  });

  test('keeps the items that are clear while it asks for one that is not', async () => {
    const { chat, ran } = chatWith({ tasks: member }, [calling('act', { tasks: ['milk', 'pay'] })]);
    await chat.send('Drop milk and pay').result;
    await chat.send('rent').result;
    expect(ran).toEqual([{ tasks: ['Milk', 'Pay rent'] }]);
  });
});

test.each([
  ['callback-failed', /threw: Cannot read/, pick([{}], { label: (item) => item.owner.name })],
  ['callback-failed', /threw: offline/, pick(() => Promise.reject(new Error('offline')))],
  ['invalid-tool', /Two items have the id 1/, pick([{ id: 1 }, { id: 1 }], { label: () => 'A' })],
  ['invalid-tool', /needs a `label`/, pick([{ id: 1 }])],
  ['invalid-tool', /must be a list/, pick(() => undefined)],
])('bad items give %s, which names the field', async (code, message, member) => {
  const error = await outcomeOf(member, 'A');
  expect(error).toMatchObject({ code, tool: 'act', pointer: '/value' });
  expect(error.message).toMatch(/^Tool "act": Field "value": /);
  expect(error.message).toMatch(message);
});

test.each([
  [['cinnamon bun'], 'I want the buns', 'buns'],
  [['croissant', 'croissants'], 'I want 6 croissants', 'croissants'],
  [['Harbour Café, croissant'], 'Harbour Cafe need more croissants', 'Harbour Cafe'],
  [['Piotr, cake, 2027-03-16'], "push Piotr's cake further", 'cake'],
  [['Kiwi', 'Joan', 'bird'], 'joan rang about it', 'joan'],
])('the item %j is found in "%s"', async (names, text, words) => {
  const items = [
    { id: 1, names },
    { id: 2, names: ['Harbour Café, tart'] },
  ];
  expect(await outcomeOf(pick(items, { label: (item) => item.names }), text, words)).toBe(items[0]);
});
