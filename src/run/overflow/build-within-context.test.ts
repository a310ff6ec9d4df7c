import { describe, expect, it, vi } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { call, results, scripted } from '../testing/harness.js';

const CONTEXT = 2000;
const huge = 'word '.repeat(2_000_000);

/** A model that also gives the characters of all the prompts that were rendered and measured so far. */
function measured(replies) {
  const { model, engine, prompts } = scripted(replies, { contextSize: CONTEXT });
  const spies = [vi.spyOn(engine, 'countTokens'), vi.spyOn(engine, 'generate')];
  const parts = () => spies.flatMap((spy) => spy.mock.calls.flatMap(([turn]) => turn.parts));
  return { model, prompts, work: () => parts().reduce((sum, { text }) => sum + text.length, 0) };
}

const user = (content) => ({ role: 'user', content });
const exchanges = (count) =>
  Array.from({ length: count }, (_, i) => [
    user(`Question ${i}.`),
    { role: 'assistant', content: `Answer ${i}.` },
  ]).flat();
const toolTurn = (id, content) => [
  { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'look', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: id, content },
];

describe('the work on a prompt follows the context', () => {
  it.each([
    ['5,000 messages', exchanges(2500)],
    ['an old result of 10 MB', [user('Look'), ...toolTurn('a', huge), ...exchanges(3)]],
  ])('for a history with %s', async (_, messages) => {
    const { model, prompts, work } = measured(['ok']);
    expect((await model.chat({ messages }).send('Last').result).status).toBe('answered');
    expect(prompts[0]).toContain(messages.at(-1).content);
    expect(work()).toBeLessThan(20 * CONTEXT);
  });

  it.each([
    ["5,000 messages under overflow: 'fail'", { messages: exchanges(2500).slice(0, -1), overflow: 'fail' }],
    [
      'one exchange of 5,000 messages',
      { messages: [user('Go'), ...exchanges(1250).flatMap((_, i) => toolTurn(`c${i}`, ''))] },
    ],
    ["a user's message of 10 MB", { messages: [user(huge)] }],
    ['10 MB in parts', { messages: [user([{ type: 'text', text: huge }])] }],
    [
      "a result of 10 MB that was left as a value, under overflow: 'fail'",
      { messages: [user('Look'), ...toolTurn('a', { rows: [huge] })], overflow: 'fail' },
    ],
    ['system text of 10 MB', { system: huge, messages: exchanges(3).slice(0, -1) }],
  ])('when it refuses %s', async (_, options) => {
    const { model, work } = measured([]);
    expect((await model.chat(options).send(null).result).error.code).toBe('context-overflow');
    expect(work()).toBeLessThan(20 * CONTEXT);
  });

  it("when it shortens a handler's result of 10 MB, which the history keeps", async () => {
    const { model, work } = measured([call('dump'), 'Long.', 'ok']);
    const chat = model.chat({ tools: { dump: tool({ execute: () => huge }) } });
    expect((await chat.send('Dump').result).text).toBe('Long.');
    expect(results(chat)[0].length).toBe(huge.length);
    expect((await chat.send('Never mind').result).text).toBe('ok');
    expect(work()).toBeLessThan(20 * CONTEXT);
  });

  it("when it refuses generateObject's prompt of 10 MB", async () => {
    const { model, work } = measured([]);
    await expect(model.generateObject({ schema: true, prompt: huge })).rejects.toMatchObject({
      code: 'context-overflow',
    });
    expect(work()).toBeLessThan(20 * CONTEXT);
  });
});

it('takes a long text whole if its tokens are long too', async () => {
  const { model, engine } = scripted([], { contextSize: CONTEXT });
  const text = ' '.repeat(50 * CONTEXT);
  engine.countTokens = async ({ parts }) => parts.reduce((sum, part) => sum + part.text.length, 0) / 100;
  engine.generate = vi.fn(async () => ({ finish: 'end', usage: {} }));
  expect((await model.chat().send(`a${text}b`).result).status).toBe('answered');
  expect(engine.generate.mock.calls[0][0].prompt).toContain(`a${text}b`);
});
