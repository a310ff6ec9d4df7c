// The mask never picks for the model: a call runs on what the model meant, or not at all.
import { expect, printTranscript, test } from './fixtures.js';

const takes = (key, schema) => ({ type: 'object', properties: { [key]: schema }, required: [key] });
const COMPLETE_TASK = {
  name: 'complete_task',
  description: 'Marks a task as done.',
  input: takes('title', { type: 'string', enum: ['Renew passport', 'Read Dune', '🎂 Bake a cake'] }),
};
const SET_VOLUME = {
  name: 'set_volume',
  description: 'Sets the volume.',
  input: takes('level', { type: 'integer', minimum: 0, maximum: 100 }),
};

/** Sends one message to a chat with this tool. Only the seed and the length of a reply differ from the defaults. */
async function ask(model, definition, request) {
  const { messages, ...outcome } = await model.evaluate(
    async (model, { name, request, ...definition }) => {
      const [ran, confidences, refusals] = [[], [], []];
      const tool = window.toolmask.tool({
        ...definition,
        needsApproval(_, { confidence }) {
          confidences.push(confidence);
          return false;
        },
        execute(input) {
          ran.push(input);
          return 'Done.';
        },
      });
      const chat = model.chat({ tools: { [name]: tool } });
      const run = chat.send(request, { seed: 1, maxTokens: 80 });
      for await (const event of run) if (event.type === 'retry') refusals.push(event.error.message);
      const { calls, status } = await run.result;
      return { ran, confidences, refusals, calls, status, messages: chat.messages };
    },
    { ...definition, request },
  );
  printTranscript(messages);
  console.log(outcome.status, outcome.confidences, outcome.refusals);
  return outcome;
}

test('a request for the cake runs on the cake, whose title starts with an emoji', async ({ granite }) => {
  const { ran } = await ask(granite, COMPLETE_TASK, 'Mark the cake task as done');
  expect(ran).toEqual([{ title: '🎂 Bake a cake' }]);
});

// For the first, Granite writes a title that the mask bans. For the others, it starts on a listed one.
for (const request of [
  'Mark "Walk the dog" as done',
  'Mark the laundry task as done',
  'Mark the dentist task as done',
]) {
  test(`a request about an absent task runs on none: ${request}`, async ({ granite }) => {
    const { ran, status } = await ask(granite, COMPLETE_TASK, request);
    expect({ ran, status }).toEqual({ ran: [], status: 'answered' });
  });
}

test('a number past its bound is refused by name, and not cut to fit in silence', async ({ granite }) => {
  const { ran, refusals } = await ask(granite, SET_VOLUME, 'Set the volume to 1500');
  expect(ran).toEqual([]);
  expect(refusals[0]).toMatch(/1500 is not allowed for \/level.*100/);
});

const REFUSED = [
  ['log_meeting', takes('hours', { type: 'integer' }), 'Log the meeting. It took 2.5 hours.', '2.5'],
  ['set_age', takes('age', { type: 'integer', maximum: 120 }), 'Set the age. The tortoise is 150 years old.', '150'],
  ['set_unit', takes('unit', { enum: ['W', 'kW', 'MW'] }), 'Set the unit to mW', '"mW"'],
];
for (const [name, input, request, value] of REFUSED) {
  test(`${value} is refused by name, and not turned into a value that fits`, async ({ granite }) => {
    const { refusals } = await ask(granite, { name, description: name.replace('_', ' '), input }, request);
    expect(refusals[0]).toContain(`${value} is not allowed`);
  });
}

test('a listed value may hold the marker that opens a call', async ({ granite }) => {
  const topic = 'Explain the <tool_call> tag';
  const tool = { name: 'open_topic', input: takes('topic', { enum: [topic, 'Write a poem'] }) };
  expect((await ask(granite, tool, `Open the topic "${topic}"`)).ran).toEqual([{ topic }]);
});

test('`needsApproval` gets the call’s confidence, which is lower where the model must guess', async ({ granite }) => {
  const told = await ask(granite, SET_VOLUME, 'Set the volume to 35');
  const guessed = await ask(granite, SET_VOLUME, 'Set the volume to a random level');
  for (const { confidences, calls } of [told, guessed]) expect(confidences).toEqual([calls[0].confidence]);
  expect(told.ran).toEqual([{ level: 35 }]);
  expect(told.confidences[0]).toBeLessThanOrEqual(1);
  expect(guessed.confidences[0]).toBeGreaterThan(0);
  expect(guessed.confidences[0]).toBeLessThan(told.confidences[0]);
});
