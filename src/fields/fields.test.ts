import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { evaluate, scriptedModel } from '../adapters/test/index.js';
import { day, field, fields, pick, quote, time } from '../fields.js';
import { calling, chatWith, onWednesday, outcomeOf } from './testing/chats.js';

onWednesday();
vi.setConfig({ testTimeout: 30_000 });

const [rosa, tom, anna, annaK] = ['Rosa Diaz', 'Tom Berg', 'Anna Schmidt', 'Anna Kowalska'].map((name, id) => ({
  id,
  name,
}));
const label = ({ name }) => name;
const booking = (guests = [rosa, tom, anna, annaK]) => ({
  guest: pick(() => guests, { label, ask: 'For whom?' }),
  day: day({ ask: 'Which day?' }),
  time: time({ between: ['09:00', '18:00'], ask: 'At what time?' }),
  people: z.int().default(1),
});
const cancel = {
  description: 'Cancels a booking.',
  examples: ['scrap that'],
  execute: () => 'ok',
  reply: () => 'Gone.',
};

describe('a call', () => {
  test("gets values for the user's words, and nothing that was not said", async () => {
    const members = { ...booking(), wishes: quote({ optional: true }), city: quote({ optional: true }) };
    const written = { guest: 'rosa', day: 'Friday', time: 'at 4', wishes: 'By the Window', city: 'New York' };
    const { chat, ran } = chatWith(members, [calling('act', written)]);
    const result = await chat.send('Book rosa for Friday at 4, by the window').result;
    expect(ran).toEqual([{ guest: rosa, day: '2027-03-12', time: '16:00', wishes: 'by the window', people: 1 }]);
    expect(result).toMatchObject({ status: 'answered', text: 'Done.', calls: [{ input: ran[0] }] });
  });

  test.each([
    ['from Monday until Friday', { from: 'Monday', to: 'Friday' }, { from: '2027-03-15', to: '2027-03-19' }],
    ['until the 14th', { from: 'the 14th' }, { to: '2027-03-14' }],
    ['12 March until the 14th', { to: '12 March' }, { from: '2027-03-12', to: '2027-03-14' }],
    ['until Friday', { from: 'Friday' }, { to: '2027-03-12' }],
    ['up to Friday', { from: 'Friday', to: 'Friday', city: 'to Friday' }, { to: '2027-03-12' }],
    ['back on Friday', { from: 'Friday', to: 'Friday' }, {}],
    ['Friday', { from: '', to: '' }, {}],
    ['to the town', { city: 'town' }, {}],
    ['to Paris', { city: 'Paris' }, { city: 'Paris' }],
    ['see The Who', { city: 'The Who' }, { city: 'The Who' }],
    ['go there', { city: 'there' }, {}],
  ])('gives each of the words in "%s" to one field at most', async (text, written, input) => {
    const members = {
      from: day({ optional: true }),
      to: day({ optional: true }),
      city: quote({ optional: true, description: 'Name of the town, such as Paris' }),
    };
    const { chat, ran } = chatWith(members, [calling('act', written)]);
    await chat.send(text).result;
    expect(ran).toEqual([input]);
  });

  test('sees what the call before it has changed', async () => {
    const tasks = [];
    const add = { input: fields({ title: quote() }), execute: ({ title }) => tasks.push(title), reply: () => 'Added.' };
    const calls = [...calling('add', { title: 'Learn C++' }).calls, ...calling('act', { task: 'learn C++' }).calls];
    const { chat, ran } = chatWith({ task: pick(tasks) }, [{ calls }], { tools: { add } });
    await chat.send('Add learn C++ and star it').result;
    expect(ran).toEqual([{ task: 'learn C++' }]);
  });

  test("has the same prompt whatever the app's data", async () => {
    const prompts = [[rosa], [tom, anna]].map(async (guests) => {
      const { chat, model } = chatWith(booking(guests), ['Hello.']);
      await chat.send('Rosa on Friday').result;
      return model.requests[0].prompt;
    });
    const [one, other] = await Promise.all(prompts);
    expect(one).toBe(other);
  });

  test("is retried if a schema's library refuses its member", async () => {
    const members = {
      code: z.string().refine((code) => code !== 'x', 'Not x.'),
      size: { type: 'integer', default: 2 },
    };
    const { chat, ran, model } = chatWith(members, [calling('act', { code: 'x' }), calling('act', { code: 'y' })]);
    await chat.send('Go').result;
    expect(model.requests[1].prompt).toContain('Not x.');
    expect(ran).toEqual([{ code: 'y', size: 2 }]);
  });

  test('takes members whose schemas refer to themselves', async () => {
    const tree = z.lazy(() => z.object({ under: z.array(tree) }));
    const input = { tree: { under: [{ under: [] }] } };
    const { chat, ran } = chatWith({ tree, note: quote({ optional: true }) }, [calling('act', input)]);
    await chat.send('Go').result;
    expect(ran).toEqual([input]);
  });
});

describe('a question', () => {
  const asked = async (later = [], options = {}) => {
    const made = chatWith(booking(), [calling('act', { guest: 'Rosa', people: 3 }), ...later], {
      tools: { cancel },
      ...options,
    });
    return { ...made, result: await made.chat.send('Book Rosa, 3 people').result };
  };

  test('pauses the run, and is answered after a reload with no turn of the model', async () => {
    const { chat, ran, model, result, reload } = await asked();
    expect(result).toMatchObject({ status: 'paused', text: 'Which day?' });
    const reloaded = reload(chat);
    expect(reloaded.state.status).toBe('paused');
    expect(reloaded.pending).toMatchObject({ name: 'act', input: { guest: rosa, people: 3 } });
    expect(reloaded.pending.question).toEqual({ field: 'day', text: 'Which day?' });
    expect(await reloaded.send(null).result).toMatchObject({ status: 'paused', text: 'Which day?' });
    expect(await reloaded.send('Friday please').result).toMatchObject({ status: 'paused', text: 'At what time?' });
    expect(await reloaded.send('4').result).toMatchObject({ status: 'answered', text: 'Done.' });
    expect(ran).toEqual([{ guest: rosa, day: '2027-03-12', time: '16:00', people: 3 }]);
    expect(model.requests).toHaveLength(1);
    expect(reloaded.pending).toBeUndefined();
  });

  test.each(['Friday at 4 with Tom', 'tom friday 4pm'])('has an answer that fills all it can: %s', async (answer) => {
    const { chat, ran } = chatWith(booking(), [calling('act', {})]);
    await chat.send('Book a table').result;
    await chat.send(answer).result;
    expect(ran).toEqual([{ guest: tom, day: '2027-03-12', time: '16:00', people: 1 }]);
  });

  test.each(['Anna Kowalska', 'Kowalska please', 'kowalska', 'the second one', '2'])(
    'offers choices, such as %s',
    async (answer) => {
      const { chat, ran } = chatWith({ guest: booking().guest }, [calling('act', { guest: 'Anna' })]);
      await chat.send('Greet Anna').result;
      expect(chat.pending.question).toEqual({ field: 'guest', text: 'For whom?', choices: [anna.name, annaK.name] });
      await chat.send(answer).result;
      expect(ran).toEqual([{ guest: annaK }]);
    },
  );

  test('leaves a wordy answer to the model, and keeps what the answer does not say', async () => {
    const { chat, ran } = await asked([calling('act', { day: 'Friday', time: '4', people: 1 })]);
    await chat.send('I think that Friday at 4 would suit her best').result;
    expect(ran).toEqual([{ guest: rosa, day: '2027-03-12', time: '16:00', people: 3 }]);
  });

  test.each([
    ['What is on Friday at 4?', 'Nothing.'],
    ['what do I have on friday at 4', 'Nothing.'],
    ['Scrap Friday at 4', calling('cancel', {})],
    ['Never mind', 'Fine.'],
    ['friday or monday', 'Which?'],
  ])('is dropped by "%s"', async (text, reply) => {
    const { chat, ran } = await asked([reply, 'Yes?']);
    expect((await chat.send(text).result).status).toBe('answered');
    await chat.send('Friday at 4').result;
    expect([ran, chat.pending]).toEqual([[], undefined]);
  });

  test('carries nothing over to a request about somebody else', async () => {
    const { chat, ran } = await asked([calling('act', { guest: 'Tom', day: 'Friday', time: '4' })]);
    await chat.send('Tom on Friday at 4').result;
    expect(ran).toEqual([{ guest: tom, day: '2027-03-12', time: '16:00', people: 1 }]);
  });

  test('is settled by a choice, whatever else the model put in a list', async () => {
    const guests = pick([rosa, anna, annaK], { label, many: true });
    const { chat, ran } = chatWith({ guests }, [calling('act', { guests: ['Anna', 'be so kind'] })]);
    await chat.send('Greet Anna, be so kind').result;
    await chat.send(anna.name).result;
    expect(ran).toEqual([{ guests: [anna] }]);
  });

  test('that was stored in a shape which this release does not know is refused', async () => {
    const { chat } = await asked();
    const later = JSON.parse(JSON.stringify(chat.messages).replace('"version":1', '"version":2'));
    expect(() => Object.assign(chat, { messages: later })).toThrow(/`fields` that this release cannot read/);
  });

  test('can be denied, and not approved', async () => {
    const { chat, ran } = await asked(['Yes?']);
    expect((await chat.approve(chat.pending.id).result).error.code).toBe('invalid-option');
    await chat.deny(chat.pending.id).result;
    expect(chat.pending).toBeUndefined();
    await chat.send('Friday at 4').result;
    expect(ran).toEqual([]);
  });

  test("comes for each of a turn's calls that needs one, after the others have run", async () => {
    const calls = ['Anna', 'Tom', 'Zed'].flatMap((guest) => calling('act', { guest }).calls);
    const { chat, ran } = chatWith({ guest: booking().guest }, [{ calls }]);
    expect((await chat.send('Greet Anna, Tom and Zed').result).text).toBe('Done.\nFor whom?');
    await chat.send('Schmidt').result;
    await chat.send('Rosa').result;
    expect(ran.map(({ guest }) => guest)).toEqual([tom, anna, rosa]);
  });
});

describe('an approval', () => {
  const waiting = async () => {
    const page = { guests: [rosa, tom], selected: rosa };
    const needsApproval = vi.fn(() => true);
    const guest = pick(() => page.guests, { label, default: () => page.selected });
    const made = chatWith({ guest }, [calling('act', { guest: 'this one' })], { tool: { needsApproval } });
    await made.chat.send('Cancel this one').result;
    return { ...made, page, needsApproval };
  };

  test('shows the item, and runs on it as it is by then', async () => {
    const { chat, ran, page, needsApproval } = await waiting();
    expect(needsApproval.mock.calls[0][0].guest).toBe(rosa);
    expect(chat.pending).toEqual({ id: expect.any(String), name: 'act', input: { guest: rosa } });
    Object.assign(page, { selected: tom, guests: [tom, { ...rosa, name: 'Rosa Berg' }] });
    await chat.approve(chat.pending.id).result;
    expect(ran[0].guest).toBe(page.guests[1]);
  });

  test('fails if the item is gone, and can still be denied', async () => {
    const { chat, ran, page } = await waiting();
    page.guests = [{ id: 9, name: rosa.name }];
    const { error } = await chat.approve(chat.pending.id).result;
    expect(error).toMatchObject({
      code: 'invalid-input',
      pointer: '/guest',
      message: expect.stringMatching(/is gone/),
    });
    expect((await chat.deny(chat.pending.id).result).status).toBe('answered');
    expect(ran).toEqual([]);
  });

  test.each([
    ['Tom Berg', [{ guest: tom }], 'answered'],
    ['this one', [], 'paused'],
  ])('of a call that was stored with no fields goes by its argument %s alone', async (guest, inputs, status) => {
    const { chat, ran } = await waiting();
    const call = { id: `old ${guest}`, type: 'function', function: { name: 'act', arguments: { guest } } };
    chat.messages = [chat.messages[0], { role: 'assistant', tool_calls: [call] }];
    expect([(await chat.approve(call.id).result).status, ran]).toEqual([status, inputs]);
  });
});

describe("an app's own field", () => {
  const find = ({ text }) =>
    [...text.matchAll(/€(\d+)/g)].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
      value: +match[1],
    }));

  test('finds, asks and is answered as the others are', async () => {
    expect(await outcomeOf(field({ find }), 'Pay €30 of the €50', '€30')).toBe(30);
    const { chat, ran } = chatWith({ amountDue: field({ find }) }, [calling('act', { amountDue: '€10' })]);
    expect((await chat.send('Pay Tom').result).text).toBe('Which amount due?');
    await chat.send('€25').result;
    expect(ran).toEqual([{ amountDue: 25 }]);
  });

  test.each([
    [() => [{ start: 0, end: 99, value: 1 }], /within the text/],
    [() => [{ start: 0, end: 1, value: new Date() }], /needs `id` and `byIds`/],
  ])('is told what it gave wrongly', async (find, message) => {
    expect((await outcomeOf(field({ find }), 'Pay')).message).toMatch(message);
  });
});

test('bad declarations are refused by name', async () => {
  expect(() => fields({ due: day })).toThrow(/Field "due": It must be a field/);
  expect(() => fields(z.object({}))).toThrow(/takes an object/);
  expect(() => quote({ optinal: true })).toThrow(/Did you mean `optional`/);
  const result = scriptedModel([]).generateObject({ schema: fields({ due: day() }), prompt: 'Friday' });
  await expect(result).rejects.toThrow(/for a tool's input/);
});

test('a message past the limit is refused', async () => {
  expect(await outcomeOf(quote(), 'a '.repeat(10_001))).toMatchObject({ code: 'limit-exceeded' });
});

test('evaluate compares the values, and reports a question', async () => {
  const model = scriptedModel([calling('book', { guest: 'Rosa' }), calling('book', { guest: 'Anna' })]);
  const tools = { book: { input: fields({ guest: booking().guest }), execute: () => expect.unreachable() } };
  const cases = [
    { text: 'Book Rosa', tool: 'book', input: { guest: rosa } },
    { text: 'Book Anna', tool: 'book', input: { guest: anna } },
  ];
  const { right, failures } = await evaluate(model, { tools }, cases);
  expect([right, failures[0].got.question.text]).toEqual([1, 'For whom?']);
});
