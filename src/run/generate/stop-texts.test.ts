import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilePlan } from '../../plan/plan.js';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, joined, scripted } from '../testing/harness.js';

const tools = { note: tool({ input: { type: 'object' }, execute: () => 'saved' }) };

test('an answer ends before its first stop text, in any format and however it arrives', async () => {
  const text = (minLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '"', '\\', 'é', '🧭'), minLength, maxLength: 12 });
  const stops = fc.array(
    text(1).map((stop) => [...stop].slice(0, 2).join('')),
    { minLength: 1, maxLength: 2 },
  );
  const spellings = {
    plain: (answer) => answer,
    envelope: (answer) => `{"text": ${JSON.stringify(answer)}}`,
    escaped: (answer) => `{"refusal": ${JSON.stringify(answer).replaceAll('é', '\\u00e9')}}`,
  };
  const check = async (rest, stop, spelling, inPieces) => {
    const answer = `x${rest}`;
    const output = `<think>${stop[0]}.</think>${spellings[spelling](answer)}`;
    const { model } = scripted([inPieces ? [...output] : output]);
    const run = model.chat({ tools, refusals: spelling !== 'plain' }).send('Hi', { stop });
    // The first to be completed wins, which is not always the first to start.
    const end = Math.min(
      ...stop.map((each) => (answer.includes(each) ? answer.indexOf(each) + each.length : Infinity)),
    );
    const { status, text } = await run.result;
    expect(status).toBe(spelling === 'escaped' ? 'refused' : 'answered');
    expect(joined(await collect(run), 'text')).toBe(text);
    if (end === Infinity) return void expect(text).toBe(answer);
    expect(stop.some((each) => text.includes(each))).toBe(false);
    expect(stop.some((each) => answer.startsWith(text + each))).toBe(true);
  };
  const property = fc.asyncProperty(text(0), stops, fc.constantFrom(...Object.keys(spellings)), fc.boolean(), check);
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a stop text binds neither a call nor an object, and ends the generation', async () => {
  const tooLate = () => expect.unreachable();
  const { model } = scripted([`Sure.${call('note', { text: 'a END b' })}`, ['Saved. END', tooLate], '{"a": "END"}']);
  const chat = model.chat({ tools, stop: ['END', '<', '"'] });
  expect(await chat.send('Go').result).toMatchObject({
    status: 'answered',
    text: 'Saved. ',
    calls: [{ input: { text: 'a END b' } }],
  });
  expect((await model.generateObject({ schema: { type: 'object' }, prompt: 'Go', stop: 'END' })).object).toEqual({
    a: 'END',
  });
});

test('`generate` gives the turn as far as the stop text', async () => {
  const { model } = scripted(['<think>1, 2, 3</think>1, 2, 3']);
  const turn = compilePlan({ template: model.template }).createTurn({ messages: [{ role: 'user', content: 'Count' }] });
  const generation = model.generate(turn, { stop: ', 3' });
  expect((await collect(generation)).join('')).toBe('<think>1, 2, 3</think>1, 2');
  expect((await generation.result).finish).toBe('end');
});

test.each([{ stop: '' }, { stop: [1] }, { topK: 0.5 }, { topP: 2 }, { minP: -1 }, { presencePenalty: 9 }])(
  '%j is refused',
  async (options) => {
    const { error } = await scripted([]).model.chat().send('Hi', options).result;
    expect(error).toMatchObject({ code: 'invalid-option', message: expect.stringContaining(Object.keys(options)[0]) });
  },
);
