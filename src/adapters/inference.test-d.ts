// The compiler is this file's test runner: `tsc` fails if a type is not the one stated.
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import type { LanguageModel } from 'ai';
import { type } from 'arktype';
import type { ClientOptions } from 'openai';
import * as v from 'valibot';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { tool } from '../plan/tools/tool.js';
import type { Chat } from '../run/chat/chat.js';
import type { RunEvent, RunResult } from '../run/events.js';
import type { Model } from '../run/model.js';
import { languageModel } from './ai-sdk/index.js';
import { mcpTools } from './mcp/index.js';
import { openaiFetch } from './openai/index.js';
import { scriptedModel } from './test/index.js';

declare const model: Model;
declare const client: Client;
declare const signedIn: boolean;

const trip = z.object({
  day: z.string().transform((text) => new Date(text)),
  unit: z.enum(['km', 'mi']).default('km'),
  stops: z.array(z.object({ city: z.string() })),
});
type Trip = { day: Date; unit: 'km' | 'mi'; stops: { city: string }[] };
type TripSoFar = { day?: string; unit?: 'km' | 'mi'; stops?: { city?: string }[] };

const chat = model.chat({
  tools: {
    zod: tool({
      input: trip,
      execute(input, context) {
        expectTypeOf(input).toEqualTypeOf<Trip>();
        expectTypeOf(context).toEqualTypeOf<{ signal: AbortSignal; callId: string }>();
      },
    }),
    valibot: tool({
      input: toStandardJsonSchema(
        v.object({ size: v.pipe(v.string(), v.transform(Number)), note: v.optional(v.string(), '') }),
      ),
      execute: (input) => expectTypeOf(input).toEqualTypeOf<{ size: number; note: string }>(),
    }),
    arktype: tool({
      input: type({ size: type('string').pipe((text) => text.length), unit: "'km' | 'mi' = 'km'" }),
      execute: (input) => expectTypeOf(input).toEqualTypeOf<{ size: number; unit: 'km' | 'mi' }>(),
    }),
    json: tool({
      input: { type: 'object', properties: { id: { type: 'integer' }, tag: { enum: ['a', 'b'] } }, required: ['id'] },
      execute: (input) => expectTypeOf(input).toEqualTypeOf<{ id: number; tag?: 'a' | 'b' }>(),
    }),
  },
  toolChoice: { name: 'zod' },
});

for await (const event of chat.send('Hi')) {
  if (event.type === 'call') {
    expectTypeOf(event.name).toEqualTypeOf<'zod' | 'valibot' | 'arktype' | 'json'>();
    if (event.name === 'zod') expectTypeOf(event.input).toEqualTypeOf<Trip>();
    if (event.name === 'valibot') expectTypeOf(event.input.size).toEqualTypeOf<number>();
    if (event.name === 'arktype') expectTypeOf(event.input.size).toEqualTypeOf<number>();
  }
  if (event.type === 'call-delta') {
    if (event.name === 'zod') expectTypeOf(event.input).toEqualTypeOf<TripSoFar>();
    if (event.name === 'valibot') expectTypeOf(event.input).toEqualTypeOf<{ size?: string; note?: string }>();
    if (event.name === 'arktype') expectTypeOf(event.input).toEqualTypeOf<{ size?: string; unit?: 'km' | 'mi' }>();
    if (event.name === 'json') expectTypeOf(event.input).toEqualTypeOf<{ id?: number; tag?: 'a' | 'b' }>();
  }
  if (event.type === 'result') expectTypeOf(event.name).toEqualTypeOf<'zod' | 'valibot' | 'arktype' | 'json'>();

  const anyEvent: RunEvent = event;
  if (anyEvent.type === 'call') expectTypeOf(anyEvent.name).toEqualTypeOf<string>();
}

const result = await chat.send('Hi').result;
for (const call of result.calls) if (call.name === 'json') expectTypeOf(call.input.id).toEqualTypeOf<number>();

// @ts-expect-error: no such tool
chat.send('Hi', { toolChoice: { name: 'other' } });
// @ts-expect-error: no such tool
model.chat({ tools: { moon: tool({}) }, toolChoice: { name: 'other' } });
// @ts-expect-error: the history is replaced, never mutated
chat.messages.push({ role: 'user', content: 'Hi' });

// An app can hold any chat without naming its tools.
chat satisfies Chat;
result satisfies RunResult;

const changing = model.chat({ tools: () => ({ moon: tool({}), ...(signedIn && { plan: tool({ input: trip }) }) }) });
for await (const event of changing.send('Hi')) {
  if (event.type === 'call') expectTypeOf(event.name).toEqualTypeOf<'moon' | 'plan'>();
  if (event.type === 'call' && event.name === 'plan') expectTypeOf(event.input).toEqualTypeOf<Trip>();
}

const generated = await model.generateObject({
  schema: trip,
  prompt: 'Plan one.',
  onPartial: (partial) => expectTypeOf(partial).toEqualTypeOf<TripSoFar>(),
});
expectTypeOf(generated.object).toEqualTypeOf<Trip>();
const listed = await model.generateObject({
  schema: { type: 'array', items: { type: 'number' } },
  prompt: 'List some.',
});
expectTypeOf(listed.object).toEqualTypeOf<number[]>();

languageModel(model) satisfies LanguageModel;
openaiFetch(model) satisfies ClientOptions['fetch'];
scriptedModel([]) satisfies Model;
model.chat({ tools: () => mcpTools(client) });
mcpTools(client as unknown as import('@modelcontextprotocol/client').Client);
