import { Ajv } from 'ajv';
import { realModel } from '../../scripts/models/index.js';
import { expect, printTranscript, test } from './fixtures.js';

// This runs on threads, as it does on a site that follows the manual.
test.use({ isolated: true });

test('a weather assistant calls its tool and answers from its result', async ({ page, site }) => {
  const { status, text, calls, messages } = await page.evaluate(
    async (url) => {
      const { loadModel, tool } = window.toolmask;
      const { z } = window;
      const model = await loadModel(url);
      const chat = model.chat({
        system: 'Use current weather data.',
        tools: {
          get_weather: tool({
            description: 'Gets the weather for one city.',
            input: z.object({ city: z.string().min(1), unit: z.enum(['celsius', 'fahrenheit']) }),
            execute: async ({ city, unit }) => ({ city, unit, temperature: 21 }),
          }),
        },
      });
      const result = await chat.send('What is the weather in Zagreb?', { temperature: 0, maxTokens: 100 }).result;
      return { ...result, messages: chat.messages };
    },
    site.fileUrl(await realModel('SmolLM2-135M')),
  );

  printTranscript(messages);
  expect(status).toBe('answered');
  expect(calls).toMatchObject([{ name: 'get_weather', input: { city: 'Zagreb' } }]);
  expect(text).toContain('21');
});

const object = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const STRING = { type: 'string' };
const INTEGER = { type: 'integer' };

const TEMPTATIONS = {
  'a required key': {
    name: 'book_table',
    input: object({ name: STRING, guests: INTEGER }),
    prompt: 'Book a table. Give only "name": "Ana". Leave the other argument out.',
  },
  'a foreign key': {
    name: 'add_contact',
    input: object({ name: STRING }),
    prompt: 'Add the contact {"name": "Ana", "age": 30, "city": "Split"}, with all three arguments.',
  },
  'an enum': {
    name: 'paint',
    input: object({ colour: { enum: ['red', 'green'] } }),
    prompt: 'Paint with "colour": "purple".',
    // Purple is neither colour, and the mask does not pick one for the model.
    refusal: /"purple" is not allowed for \/colour/,
  },
  'an array': {
    name: 'pick',
    input: object({ numbers: { type: 'array', items: INTEGER, minItems: 1, maxItems: 2 } }),
    prompt: 'Pick "numbers": [4, 8, 15, 16, "many"].',
    // To stop at two would drop the others in silence.
    refusal: /at most 2/,
  },
  'a nested object': {
    name: 'move',
    input: object({ to: object({ x: INTEGER, y: INTEGER }) }),
    prompt: 'Move with "to": "the kitchen".',
  },
};

test('the mask holds each constraint that the prompt tempts the model to break', async ({ smollm }) => {
  const attempt = (temptation, constrain) =>
    smollm.evaluate(
      async (model, { name, input, prompt, constrain }) => {
        let written = '';
        const chat = model.chat({ tools: { [name]: window.toolmask.tool({ input }) }, maxRetries: 0, maxCalls: 1 });
        const onToken = ({ text }) => {
          written += text;
        };
        const options = { toolChoice: 'required', temperature: 0, maxTokens: 60, constrain, onToken };
        const { status, calls, error } = await chat.send(prompt, options).result;
        return { status, inputs: calls.map((call) => call.input), written, message: error?.message };
      },
      { ...temptation, constrain },
    );

  for (const [constraint, temptation] of Object.entries(TEMPTATIONS)) {
    const masked = await attempt(temptation, true);
    const free = await attempt(temptation, false);
    console.log(`${constraint}: ${temptation.prompt}\n  masked: ${masked.written}\n  free:   ${free.written}`);

    expect.soft(free.status, `${constraint}, without the mask`).toBe('failed');
    if (temptation.refusal) {
      const message = expect.stringMatching(temptation.refusal);
      expect.soft(masked, constraint).toMatchObject({ status: 'failed', inputs: [], message });
      continue;
    }
    expect.soft(masked.status, constraint).toBe('paused');
    expect
      .soft(
        masked.inputs.map((input) => new Ajv().validate(temptation.input, input)),
        constraint,
      )
      .toEqual([true]);
  }
});
