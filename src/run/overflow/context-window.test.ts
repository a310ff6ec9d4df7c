import { describe, expect, it, vi } from 'vitest';
import { compilePlan } from '../../plan/plan.js';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, ofType, results, roles, scripted } from '../testing/harness.js';

/** It never repeats itself, which would end it as a loop. */
const endless = Array.from({ length: 2500 }, (_, at) => at).join(' ');

describe.each(['drop-oldest', 'fail'])('a context of 256 tokens, with overflow: %s', (overflow) => {
  const frame = (model) =>
    compilePlan({ template: model.template }).createTurn({ messages: [{ role: 'user', content: '' }] }).prompt.length;

  it('refuses a prompt of 257 before decoding, and then takes a short one', async () => {
    const { model, prompts } = scripted(['ready'], { contextSize: 256 });
    const chat = model.chat({ overflow });
    const { error } = await chat.send('y'.repeat(257 - frame(model))).result;
    expect(error).toMatchObject({ code: 'context-overflow', message: expect.stringMatching(/257.*256/) });
    expect(prompts).toEqual([]);
    expect((await chat.send('Hi').result).text).toBe('ready');
    expect(roles(chat)).toBe('user assistant');
  });

  it('cuts the reply to a prompt of 250 off after 6, and blames the context', async () => {
    const { model } = scripted([endless], { contextSize: 256 });
    const result = await model.chat({ overflow }).send('y'.repeat(250 - frame(model)), { maxTokens: 100 }).result;
    expect(result).toMatchObject({ status: 'failed', text: '0 1 2 ', error: { code: 'context-overflow' } });
  });

  it('keeps a call and a result that do not fit', async () => {
    const { model } = scripted([call('dump'), 'ready'], { contextSize: 256 });
    const chat = model.chat({ overflow, tools: { dump: tool({ execute: () => 'z'.repeat(1000) }) } });
    const { error, calls } = await chat.send('Dump').result;
    expect([error.code, calls[0].output.length, results(chat)[0].length]).toEqual(['context-overflow', 1000, 1000]);
    expect(error.tool).toBe('dump');
    expect((await model.chat().send('Hi').result).text).toBe('ready');
    const next = await chat.send('Hi').result;
    expect(next.usage.promptTokens > 0 || next.error.code !== 'context-overflow').toBe(overflow === 'drop-oldest');
  });
});

const exchanges = (count) =>
  Array.from({ length: count }, (_, i) => [
    { role: 'user', content: `Question ${i}.` },
    { role: 'assistant', content: `Answer ${i}.` },
  ]).flat();

describe('drop-oldest', () => {
  it('drops whole exchanges in large steps, says so, and keeps the system text and the history', async () => {
    const reply = (prompt) =>
      /tool\n[^<]*<\|im_end\|>\n<\|im_start\|>assistant\n$/.test(prompt) ? 'Full.' : call('moon');
    const { model, prompts } = scripted(reply, { contextSize: 6000 });
    const chat = model.chat({ system: 'Be brief.', tools: { moon: tool({ execute: () => 'full' }) } });
    const cuts = [];
    for (let i = 0; i < 100; i++) {
      const run = chat.send(`Question ${i}.`);
      cuts.push(...ofType(await collect(run), 'overflow').map(({ dropped }) => dropped));
      expect((await run.result).status).toBe('answered');
    }

    expect(chat.messages).toHaveLength(400);
    for (const prompt of prompts) {
      expect(prompt.length).toBeLessThanOrEqual(4500);
      expect(prompt).toContain('Be brief.<|im_end|>\n<|im_start|>user');
      expect(prompt.split('<tool_call>').length).toBe(prompt.split('<|im_start|>tool\n').length);
    }
    const cacheMisses = prompts.filter((prompt, i) => i > 0 && !prompt.startsWith(prompts[i - 1]));
    expect(cacheMisses).toHaveLength(cuts.length);
    expect(cuts.length).toBeGreaterThan(3);
    expect(cuts.length).toBeLessThanOrEqual(10);
    expect(prompts.at(-1)).toContain(`Be brief.<|im_end|>\n<|im_start|>user\n${chat.messages[cuts.at(-1)].content}`);
  });

  it('finds the cut in a long restored history with few counts, and keeps its system messages', async () => {
    const { model, engine, prompts } = scripted(['ok'], { contextSize: 2000 });
    const count = vi.spyOn(engine, 'countTokens');
    const messages = [{ role: 'system', content: 'Stored rules.' }, ...exchanges(1000)];
    expect((await model.chat({ messages }).send('Last').result).status).toBe('answered');
    expect(count.mock.calls.length).toBeLessThanOrEqual(12);
    expect(prompts[0]).toMatch(/Stored rules.*Answer 999.*Last/s);
  });

  it('shows the whole of a history that is edited to fit', async () => {
    const { model, prompts } = scripted(['ok', 'ok'], { contextSize: 2000 });
    const chat = model.chat({ messages: exchanges(30) });
    await chat.send('Last').result;
    chat.messages = chat.messages.slice(0, 3);
    await chat.send(null).result;
    expect(prompts.map((prompt) => prompt.includes('Question 0.'))).toEqual([false, true]);
  });

  it('drops nothing for a message that cannot fit anyway', async () => {
    const { model, prompts } = scripted(['ok'], { contextSize: 2000 });
    const chat = model.chat({ messages: exchanges(3) });
    expect(await collect(chat.send(endless))).toEqual([]);
    await chat.send('Short').result;
    expect(prompts[0]).toContain('Question 0.');
  });

  it('makes room and tries again when a reply runs into the end of the context', async () => {
    const long = endless.slice(0, 900);
    const run = scripted([long, long], { contextSize: 2000 })
      .model.chat({ messages: exchanges(15) })
      .send('Essay');
    const events = (await collect(run)).filter(({ type }) => type !== 'text');
    expect(events).toMatchObject([
      { type: 'retry', error: { code: 'context-overflow' } },
      { type: 'overflow' },
      { type: 'turn-end' },
    ]);
    expect(await run.result).toMatchObject({ status: 'answered', text: long });
  });

  it.each([
    { earlier: 2, tries: 1, cuts: [] },
    { earlier: 13, tries: 2, cuts: [24, 0] },
  ])('loses none of $earlier exchanges to a reply that never ends', async ({ earlier, tries, cuts }) => {
    const { model, prompts } = scripted((prompt) => (prompt.includes('Short') ? 'ok' : endless), { contextSize: 2000 });
    const chat = model.chat({ messages: exchanges(earlier) });
    const run = chat.send('Loop');
    expect(ofType(await collect(run), 'overflow').map(({ dropped }) => dropped)).toEqual(cuts);
    expect((await run.result).error.code).toBe('context-overflow');
    expect(prompts).toHaveLength(tries);
    await chat.send('Short').result;
    expect(prompts.at(-1)).toContain('Question 0.');
  });

  it.each([2900, 3100, 3400])('shares what system text of %i tokens leaves with the history', async (length) => {
    const { model, prompts } = scripted(() => 'ok', { contextSize: 4096 });
    const chat = model.chat({ system: 's'.repeat(length), messages: exchanges(2) });
    await chat.send('Last').result;
    expect(prompts[0]).toContain('Question 0.');
    for (let i = 0; i < 20; i++) await chat.send('More').result;
    expect(Math.max(...prompts.map((prompt) => prompt.length))).toBeLessThan((4096 + length + 100) / 2);
  });

  it('keeps its cut when the history is replaced by a copy', async () => {
    const cutsWith = async (copy) => {
      const chat = scripted(() => 'ok', { contextSize: 2000 }).model.chat();
      const cuts = [];
      for (let i = 0; i < 40; i++) {
        cuts.push(...ofType(await collect(chat.send(`Question ${i}.`)), 'overflow'));
        chat.messages = copy(chat.messages);
      }
      return cuts;
    };
    const cuts = await cutsWith((messages) => messages);
    expect(cuts.length).toBeGreaterThan(0);
    expect(await cutsWith(structuredClone)).toEqual(cuts);
  });
});

it("drops nothing with overflow: 'fail'", async () => {
  const chat = scripted([], { contextSize: 2000 }).model.chat({ messages: exchanges(30), overflow: 'fail' });
  expect((await chat.send('Last').result).error.code).toBe('context-overflow');
  expect(chat.messages).toEqual(exchanges(30));
});
