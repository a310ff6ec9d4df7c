import { expect, test } from 'vitest';
import { parseTemplate } from '../../../src/formats/parse-template.js';
import { object } from '../../../src/plan/testing/turns.js';
import { FakeModel } from '../testing/fake-model.js';
import { wilfulModel } from '../testing/wilful-model.js';

const TEMPLATE = parseTemplate('{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}assistant:');
const TITLES = ['Read Dune', '🎂 Bake a cake', 'Renew passport'];
const call = (title) => `{"tool_calls": [{"name": "f", "arguments": {"v": "${title}"}}]}`;

/** With no list in sight, this model writes `cake` after a message about a Kuchen. A Reise hardly adds to its `passport`. */
async function openContext() {
  const model = new FakeModel({ batchSize: 64 });
  model.logitsFor = (_, tokens) => {
    const text = String.fromCharCode(...tokens);
    const logits = new Float32Array(257);
    const begun = text.slice(text.lastIndexOf('"') + 1);
    if (text.includes('Kuchen') && 'cake'.startsWith(begun)) logits['cake"'.charCodeAt(begun.length)] = 9;
    if (!text.includes('Kuchen') && 'passport'.startsWith(begun))
      logits['passport"'.charCodeAt(begun.length)] = text.includes('Reise') ? 12 : 7;
    return logits;
  };
  return model;
}

/** The model wants `first`, and after a retry `second`. Gives what ran, and what the retry's prompt adds. */
async function send(text, first, { second = first, listed = TITLES, messages, ...options } = {}) {
  const wishes = (_, turn) => (turn === 0 ? first : second);
  const { model, prompts } = wilfulModel(TEMPLATE, wishes, { markers: [], openContext });
  const chat = model.chat({ tools: { f: { input: object({ v: { enum: listed } }) } }, messages });
  const { calls } = await chat.send(text, options).result;
  return { ran: calls.map(({ input }) => input.v), feedback: prompts[1]?.slice(prompts[0].length) };
}

const HABIT = { [call(TITLES[0])]: 9, [call(TITLES[2])]: 1 };
const CAKE = { [call(TITLES[1])]: 9, [call(TITLES[0])]: 1 };

test('a title that the message points to is put to the model, in any language', async () => {
  const { ran, feedback } = await send('Der Kuchen ist fertig', HABIT, { second: CAKE });
  expect(ran).toEqual([TITLES[1]]);
  expect(feedback).toMatch(/did not ask for \W+Read Dune.*The closest match is "Bake a cake"/s);
});

test('that title stands at once if the model chose it', async () => {
  expect(await send('Der Kuchen ist fertig', CAKE)).toEqual({ ran: [TITLES[1]] });
});

test('a title that nothing points to is refused once, with no hint, and the model has the last word', async () => {
  const { ran, feedback } = await send('The dog is walked', HABIT);
  expect(ran).toEqual([TITLES[0]]);
  expect(feedback).toContain('did not ask for');
  expect(feedback).not.toContain('closest');
});

test('a title that the message hardly points to stands if the model chose it, and is not offered', async () => {
  const passport = { [call(TITLES[2])]: 9, [call(TITLES[0])]: 1 };
  expect(await send('Die Reise', passport)).toEqual({ ran: [TITLES[2]] });
  expect((await send('The dog is walked', passport)).feedback).toContain('did not ask for');
  expect((await send('Die Reise', HABIT)).feedback).not.toContain('closest');
});

test('a choice stands if the model is certain, if no retry is left, or if the list is of single words', async () => {
  expect(await send('Kuchen', { [call(TITLES[0])]: 1 })).toEqual({ ran: [TITLES[0]] });
  expect(await send('Kuchen', HABIT, { maxRetries: 0 })).toEqual({ ran: [TITLES[0]] });
  const listed = ['low', 'Big', 'in_progress'];
  expect(await send('Kuchen', { [call('low')]: 9, [call('Big')]: 1 }, { listed })).toEqual({ ran: ['low'] });
});

test('a title that was named earlier in the conversation needs no second mention', async () => {
  const messages = [
    { role: 'user', content: 'What is next?' },
    { role: 'assistant', content: 'Read Dune.' },
  ];
  expect(await send('I did that', HABIT, { messages })).toEqual({ ran: [TITLES[0]] });
});
