import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { compilePlan } from '../../plan/plan.js';
import { collect, never, scripted } from '../testing/harness.js';

describe('generate', () => {
  const turnOf = ({ template }, content = 'Hi') =>
    compilePlan({ template }).createTurn({ messages: [{ role: 'user', content }] });

  it('streams raw text and reports tokens', async () => {
    const { model } = scripted([['<think>', 'a']]);
    const tokens = [];
    const generation = model.generate(turnOf(model), { onToken: ({ text }) => tokens.push(text) });
    expect(await collect(generation)).toEqual(['<think>', 'a']);
    expect(await generation.result).toMatchObject({ finish: 'end', usage: { generatedTokens: 8 } });
    expect(tokens.join('')).toBe('<think>a');
  });

  it('ends with length at the end of the context, and as aborted on an abort', async () => {
    const controller = new AbortController();
    const { model } = scripted(['x'.repeat(999), ['a', () => controller.abort(), 'b']], { contextSize: 256 });
    const turn = turnOf(model);
    expect(await model.generate(turn).result).toMatchObject({
      finish: 'length',
      usage: { generatedTokens: 256 - turn.prompt.length },
    });
    const stopped = model.generate(turn, { signal: controller.signal });
    expect([await collect(stopped), (await stopped.result).finish]).toEqual([['a'], 'aborted']);
  });

  it('gives a fault both to the loop and to the result', async () => {
    const { model } = scripted([], { contextSize: 256 });
    for (const [generation, code] of [
      [model.generate(turnOf(model, 'x'.repeat(300))), 'context-overflow'],
      [model.generate('Hi'), 'invalid-option'],
      [model.generate(turnOf(model), { maxTokens: -1 }), 'invalid-option'],
      [model.generate(turnOf(model), { thinking: false }), 'invalid-option'],
    ]) {
      await expect(collect(generation)).rejects.toMatchObject({ code });
      await expect(generation.result).rejects.toMatchObject({ code });
    }
  });
});

describe('generateObject', () => {
  const schema = z.object({
    name: z.string().refine((name) => name !== 'Nobody', 'needs a real name'),
    age: z.int(),
    tags: z.string().array().default([]),
  });
  const ask = (replies, options) => {
    const { model, prompts } = scripted(replies);
    return { prompts, result: model.generateObject({ schema, prompt: 'Who?', ...options }) };
  };

  it("streams partial values and gives the library's output", async () => {
    const partials = [];
    const { result, prompts } = ask([['<think>Hm.</think>{"name": "A', 'na", "age": 4', '2}']], {
      system: 'Extract.',
      onPartial: (partial) => partials.push(partial),
    });
    expect(await result).toMatchObject({
      object: { name: 'Ana', age: 42, tags: [] },
      usage: { promptTokens: prompts[0].length },
    });
    expect(partials).toEqual([{ name: 'A' }, { name: 'Ana' }, { name: 'Ana', age: 42 }]);
    expect(prompts[0]).toMatch(/Extract\..*Who\?/s);
  });

  it.each([
    [{ type: 'boolean' }, 'false', false],
    [{ type: 'null' }, 'null', null],
    [{ type: 'array', items: { type: 'integer' } }, '[1, 2]', [1, 2]],
  ])('takes the JSON Schema %j', async (schema, reply, object) => {
    expect((await ask([reply], { schema }).result).object).toEqual(object);
  });

  it('retries with feedback, up to maxRetries', async () => {
    const replies = [
      '{"name": "Ana", "age": 1, "extra": 1}',
      '{"name": "Nobody", "age": 1}',
      '{"name": "Ana", "age": 1}',
    ];
    const { result, prompts } = ask(replies);
    expect((await result).usage.generatedTokens).toBe(replies.join('').length);
    expect(prompts[2]).toContain('invalid-input at /name: needs a real name');
    await expect(ask(replies, { maxRetries: 1 }).result).rejects.toMatchObject({
      code: 'max-retries',
      pointer: '/name',
    });
  });

  it('rejects a value that is cut off, even where what came would parse', async () => {
    await expect(ask(['12345'], { schema: { type: 'integer' }, maxTokens: 3 }).result).rejects.toMatchObject({
      code: 'max-tokens',
    });
  });

  it('rejects on an abort, and when onPartial throws', async () => {
    const start = ['{"name": "A', never];
    await expect(ask([start], { signal: AbortSignal.timeout(1) }).result).rejects.toMatchObject({ code: 'aborted' });
    const cause = new Error('Broken');
    const onPartial = () => {
      throw cause;
    };
    await expect(ask([start], { onPartial }).result).rejects.toMatchObject({ code: 'callback-failed', cause });
  });

  it.each([
    [{ schema: undefined }, 'invalid-option'],
    [{ prompt: undefined }, 'invalid-option'],
    [{ messages: [] }, 'invalid-option'],
    [{ toolChoice: 'none' }, 'invalid-option'],
    [{ system: 1 }, 'invalid-option'],
    [{ prompt: 1 }, 'invalid-message'],
    [{ schema: { type: 'strnig' } }, 'invalid-schema'],
  ])('rejects %o', async (options, code) => {
    await expect(ask([], options).result).rejects.toMatchObject({ code });
  });
});
