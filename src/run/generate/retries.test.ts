import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, ofType, roles, scripted } from '../testing/harness.js';

describe('an invalid turn', () => {
  const input = z.object({ nights: z.int().min(1) });
  const good = call('book', { nights: 2 });

  it.each([
    [
      'invalid-input at /nights',
      call('book', { nights: 0 }),
      { code: 'invalid-input', tool: 'book', pointer: '/nights' },
    ],
    ['unknown-tool', call('cancel'), { code: 'unknown-tool' }],
    [
      'malformed-output',
      '<tool_call>{"name": "book", "arguments": {nights}}</tool_call>',
      { code: 'malformed-output' },
    ],
    ['a bad call behind a good one', good + call('book', {}), { code: 'invalid-input' }],
  ])('is retried after %s, with feedback in the prompt and not in the history', async (_, bad, error) => {
    const execute = vi.fn();
    const { model, prompts } = scripted([bad, good, 'Booked.']);
    const chat = model.chat({ tools: { book: tool({ input, execute }) } });
    const run = chat.send('Book');
    expect(ofType(await collect(run), 'retry')).toMatchObject([{ error }]);
    expect(execute).toHaveBeenCalledTimes(1);
    expect(prompts[1]).toContain(error.code);
    expect(prompts[1]).toContain(error.pointer ?? '');
    expect(prompts[1].startsWith(prompts[0].replace(/assistant\n$/, ''))).toBe(true);
    expect(prompts[2]).not.toContain(error.code);
    expect(roles(chat)).toBe('user assistant tool assistant');
    expect((await run.result).usage.generatedTokens).toBe(bad.length + good.length + 'Booked.'.length);
  });

  it.each([
    [0, 1],
    [undefined, 3],
    [4, 5],
  ])('fails with maxRetries %s after %i tries', async (maxRetries, tries) => {
    const { model, prompts } = scripted(() => `Booking.${call('book', { nights: 0 })}`);
    const chat = model.chat({ tools: { book: tool({ input }) } });
    const run = chat.send('Book', { maxRetries });
    const { status, error } = await run.result;
    expect(status).toBe('failed');
    expect(error).toMatchObject({
      code: 'max-retries',
      tool: 'book',
      pointer: '/nights',
      cause: { code: 'invalid-input' },
    });
    expect([prompts.length, ofType(await collect(run), 'retry').length]).toEqual([tries, tries - 1]);
    expect(roles(chat)).toBe('user');
  });

  it('has retries of its own, which are not counted as turns', async () => {
    const bad = call('book');
    const chat = scripted([bad, good, bad, 'Done.']).model.chat({ tools: { book: tool({ input, execute() {} }) } });
    expect((await chat.send('Book', { maxRetries: 1, maxTurns: 2 }).result).status).toBe('answered');
  });
});

const even = (n) => n % 2 === 0;
const upper = (text) => text.toUpperCase();

describe.each([
  [
    'Zod',
    z.object({
      'a/b': z.array(z.number().refine(async (n) => even(n), 'must be even')),
      city: z.string().transform(upper),
      unit: z.string().default('km'),
    }),
  ],
  [
    'Valibot',
    toStandardJsonSchema(
      v.object({
        'a/b': v.array(v.pipe(v.number(), v.transform(Number), v.check(even, 'must be even'))),
        city: v.pipe(v.string(), v.transform(upper)),
        unit: v.optional(v.string(), 'km'),
      }),
    ),
  ],
  [
    'ArkType',
    type({
      'a/b': type('number')
        .pipe((n, context) => (even(n) ? n : context.error('even')))
        .array(),
      city: type('string').pipe(upper),
      unit: "string = 'km'",
    }),
  ],
])('a %s schema', (_, input) => {
  it('refines every call before any runs, and gives the handler its defaults and transforms', async () => {
    const raw = { 'a/b': [2], city: 'pula' };
    const execute = vi.fn();
    const { model, prompts } = scripted([
      call('go', raw) + call('go', { ...raw, 'a/b': [2, 3] }),
      call('go', raw),
      'ok',
    ]);
    const chat = model.chat({ tools: { go: tool({ input, execute }) } });
    const events = await collect(chat.send('Go'));

    expect(ofType(events, 'retry')).toMatchObject([
      { error: { code: 'invalid-input', tool: 'go', pointer: '/a~1b/1' } },
    ]);
    expect(prompts[1]).toMatch(/invalid-input in go at \/a~1b\/1: .*even/);
    const refined = { 'a/b': [2], city: 'PULA', unit: 'km' };
    expect(execute).toHaveBeenCalledExactlyOnceWith(refined, expect.anything());
    expect(ofType(events, 'call')).toMatchObject([{ input: refined }]);
    expect(JSON.parse(chat.messages[1].tool_calls[0].function.arguments)).toEqual(raw);
  });
});

it('retries a call on which a transform throws', async () => {
  const input = z.object({ link: z.string().transform((text) => new URL(text)) });
  const { model } = scripted([call('open', { link: 'nowhere' }), call('open', { link: 'https://example.com' }), 'ok']);
  const run = model.chat({ tools: { open: tool({ input, execute: ({ link }) => link.host }) } }).send('Go');
  expect(await run.result).toMatchObject({ status: 'answered', calls: [{ output: 'example.com' }] });
});
