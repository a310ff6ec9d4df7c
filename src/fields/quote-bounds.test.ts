import { expect, test } from 'vitest';
import { scriptedModel } from '../adapters/test/index.js';
import { day, fields, pick, quote } from '../fields.js';
import { calling, onWednesday } from './testing/chats.js';

onWednesday();

const EXAMPLES = ['add milk', 'put eggs on the list', 'write the shopping down'];

/** The inputs that the handler gets, if the model writes these. */
async function inputsFor(text, members, ...written) {
  const ran = [];
  const add_task = { examples: EXAMPLES, input: fields(members), execute: (input) => ran.push(input), reply: () => '' };
  const calls = written.flatMap((input) => calling('add_task', input).calls);
  await scriptedModel([{ calls }]).chat({ tools: { add_task } }).send(text).result;
  return ran;
}

test.each([
  ['add mop the kitchen', 'mop', 'mop the kitchen'],
  ['add mop the kitchen floor for Friday', 'mop', 'mop the kitchen floor'],
  ['add mop the kitchen', 'kitchen', 'mop the kitchen'],
  ['add mop the kitchen', 'add mop the kitchen', 'mop the kitchen'],
  ['ad mop the kitchen', 'ad mop the kitchen', 'mop the kitchen'],
  ["I must wash Noor's swimsuit", 'wash', "wash Noor's swimsuit"],
  ['add learn C++', 'add learn C++', 'learn C++'],
  ['put the bins out', 'put the bins out', 'put the bins out'],
  ['last thing, add oil the chain for Friday', 'last thing', 'oil the chain'],
  ['the tap leaks again, add fresh reminder', 'the tap leaks again', 'the tap leaks again'],
  ['call it Replace wiper blades instead', 'wiper blades', 'Replace wiper blades'],
  ['add milk please', 'milk', 'milk'],
  ['add milk to groceries', 'milk', 'milk'],
  ['add milk, the cat is hungry', 'milk', 'milk'],
  ['we ran out of milk', 'milk', 'milk'],
  ['add Ravi the plumber', 'Ravi', 'Ravi'],
  ['"add salt"', 'add salt', 'add salt'],
  ['add "mop" the usual way', 'mop', 'mop'],
])('of "%s", the model\'s "%s" comes to "%s"', async (text, title, expected) => {
  const [input] = await inputsFor(text, { title: quote(), due: day({ optional: true }) }, { title });
  expect(input.title).toBe(expected);
});

test('an optional quote, and one of several calls, stay as the model took them', async () => {
  const text = 'add mop the kitchen';
  expect(await inputsFor(text, { title: quote({ optional: true }) }, { title: 'mop' })).toEqual([{ title: 'mop' }]);
  const both = [{ title: 'eggs' }, { title: 'flour' }];
  expect(await inputsFor('add eggs flour', { title: quote() }, ...both)).toEqual(both);
});

test("a quote gets back the words that the model gave to a pick's field", async () => {
  const room = pick(['Gym', 'Lobby']);
  const written = { room: 'handrail', title: 'loose' };
  expect(await inputsFor('add loose handrail, gym', { room, title: quote() }, written)).toEqual([
    { room: 'Gym', title: 'loose handrail' },
  ]);
  const members = { title: quote(), priority: pick(['low', 'high'], { optional: true }) };
  expect(await inputsFor('add ring the notary', members, { title: 'ring', priority: 'notary' })).toEqual([
    { title: 'ring the notary' },
  ]);
});
