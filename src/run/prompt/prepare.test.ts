import { expect, test, vi } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { collect, ofType, scripted } from '../testing/harness.js';

const tools = {
  moon: tool({ description: 'Gives the phase of the moon.' }),
  blank: tool({ description: 'Clears the page.', input: { type: 'object', properties: { why: { type: 'string' } } } }),
};
const exchange = (text) => [
  { role: 'user', content: text },
  { role: 'assistant', content: 'Yes.' },
];

function watched(replies, options) {
  const script = scripted(replies, options);
  const prepare = vi.spyOn(script.engine, 'prepare');
  return { ...script, prepared: () => prepare.mock.lastCall[0].parts.map(({ text }) => text).join('') };
}

test.each([[[]], [exchange('Ready?')]])('`prepare` reads all that comes before the next message', async (messages) => {
  const { model, prompts, prepared } = watched(['Hello.']);
  const chat = model.chat({ system: async () => 'Be brief.', tools: () => tools, messages });
  expect(await chat.prepare()).toEqual({ promptTokens: prepared().length, cachedTokens: 0 });
  expect(chat.messages).toEqual(messages);
  await chat.send('Next').result;
  expect(prepared()).toBe(prompts[0].slice(0, prompts[0].indexOf('Next')));
});

test('`prepare` reads the whole prompt of a history that awaits a reply', async () => {
  const { model, prompts, prepared } = watched(['Hello.']);
  const chat = model.chat({ messages: [{ role: 'user', content: 'Hi' }] });
  await chat.prepare();
  await chat.send(null).result;
  expect(prepared()).toBe(prompts[0]);
});

test('`prepare` leaves out what a run would drop, and the run still tells of it', async () => {
  const { model, prompts, prepared } = watched(['Hello.'], { contextSize: 1000 });
  const chat = model.chat({ messages: Array.from({ length: 30 }, (_, index) => exchange(`Is it ${index}?`)).flat() });
  await chat.prepare();
  expect(ofType(await collect(chat.send('Next')), 'overflow')).toHaveLength(1);
  expect(prompts[0].startsWith(prepared())).toBe(true);
  expect((await chat.countTokens()).total).toBeLessThan(1000);
});

test('`prepare` rejects with a typed error', async () => {
  const { model } = scripted([], { contextSize: 50 });
  await expect(model.chat().prepare({ stor: true })).rejects.toMatchObject({ code: 'invalid-option' });
  await expect(model.chat().prepare({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
  await expect(model.chat({ tools }).prepare()).rejects.toMatchObject({ code: 'context-overflow' });
  await model.dispose();
  await expect(model.chat().prepare()).rejects.toMatchObject({ code: 'disposed' });
});

test('`countTokens` gives the prompt’s size, and what leaving each tool out would save', async () => {
  const { model } = scripted(['Hello.']);
  const messages = [{ role: 'user', content: 'Hi' }];
  const count = (tools) => model.chat({ system: 'Be brief.', tools, messages }).countTokens();
  const { total, tools: byTool } = await count(tools);
  expect(byTool).toEqual({
    moon: total - (await count({ blank: tools.blank })).total,
    blank: total - (await count({ moon: tools.moon })).total,
  });
  expect((await model.chat({ system: 'Be brief.', tools, messages }).send(null).result).usage.promptTokens).toBe(total);
  expect(await model.chat().countTokens()).toEqual({ total: expect.any(Number), tools: {} });
});
