import { describe, expect, test } from 'vitest';
import { fields, pick, quote } from '../../../src/fields.js';
import { SAMPLES } from '../../../src/formats/testing/samples.js';
import { callWith, markersOf, quoted } from '../../../src/plan/testing/spelt-calls.js';
import { templateOf } from '../../../src/plan/testing/turns.js';
import { wilfulModel } from '../testing/wilful-model.js';

describe.each(SAMPLES)('$title', (sample) => {
  const template = templateOf(sample.title);

  /** What the model is let write for a field, if it wishes for these texts with these weights. */
  async function written(member, weights) {
    const wishes = Object.entries(weights).map(([text, weight]) => [callWith(template, quoted(text)), weight]);
    const { model } = wilfulModel(template, () => Object.fromEntries(wishes), { markers: markersOf(sample) });
    const chat = model.chat({ tools: { f: { input: fields({ v: member }) } } });
    const { error } = await chat.send('Añade: comprar pan', { maxRetries: 0, maxCalls: 1, temperature: 0 }).result;
    return error ?? JSON.parse(chat.messages[1].tool_calls[0].function.arguments).v;
  }

  test("the mask holds a model to the user's words, or to none", async () => {
    expect(await written(quote(), { 'Buy bread': 1, 'Comprar pan': 0.5 })).toBe('Comprar pan');
    expect(await written(quote(), { York: 1, pan: 0.01, '': 0.001 })).toBe('');
    expect(await written(quote({ optional: true }), { York: 1, pan: 0.1, '': 0.001 })).toBe('');
    expect(await written(pick(['Pan dulce', 'York']), { York: 1, 'Pan dulce': 0.5 })).toBe('Pan dulce');
  });
});

test('a model does not get round the mask by an escape', async () => {
  const template = templateOf('hermes');
  const wishes = { panes: 1, 'pan\\u0020y': 0.5, pan: 0.1 };
  const replies = Object.entries(wishes).map(([text, weight]) => [callWith(template, quoted(text)), weight]);
  const { model } = wilfulModel(template, () => Object.fromEntries(replies), { markers: [] });
  const chat = model.chat({ tools: { f: { input: fields({ v: quote() }) } } });
  await chat.send('pan y agua', { temperature: 0 }).result;
  expect(chat.pending.input).toEqual({ v: 'pan' });
});

test("a model that skips one of the user's words is led over it, and not cut off", async () => {
  const template = templateOf('hermes');
  const wishes = { 'pan agua': 1, pan: 0.1, 'pan y agua': 0.01 };
  const replies = Object.entries(wishes).map(([text, weight]) => [callWith(template, quoted(text)), weight]);
  const { model } = wilfulModel(template, () => Object.fromEntries(replies));
  const chat = model.chat({ tools: { f: { input: fields({ v: quote() }) } } });
  await chat.send('pan y agua', { temperature: 0 }).result;
  expect(chat.pending.input).toEqual({ v: 'pan y agua' });
});
