import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import type { SchemaOutput } from './schema-type.js';
import { type ToolInput, type ToolRaw, type Tools, tool } from './tool.js';

const inline = tool({
  input: {
    type: 'object',
    properties: {
      city: { type: 'string' },
      unit: { enum: ['c', 'k'] },
      days: { type: ['integer', 'null'] },
      stops: { type: 'array', items: { type: 'object', properties: { at: { type: 'number' } }, required: ['at'] } },
      mode: { anyOf: [{ const: 1 }, { type: 'boolean' }] },
      tags: { type: 'object', additionalProperties: { type: 'string' } },
      other: { $ref: '#' },
    },
    required: ['city', 'unit'],
  },
  execute: ({ city }) => city.toUpperCase(),
});
expectTypeOf<ToolInput<typeof inline>>().toEqualTypeOf<{
  city: string;
  unit: 'c' | 'k';
  days?: number | null;
  stops?: { at: number }[];
  mode?: 1 | boolean;
  tags?: Record<string, string>;
  other?: unknown;
}>();

const transformed = tool({ input: z.object({ day: z.string().transform(Number), days: z.number().default(1) }) });
expectTypeOf<ToolInput<typeof transformed>>().toEqualTypeOf<{ day: number; days: number }>();
expectTypeOf<ToolRaw<typeof transformed>>().toEqualTypeOf<{ day: string; days?: number | undefined }>();

declare const pasted: Record<string, unknown>;
const untyped = tool({ input: pasted });
expectTypeOf<ToolInput<typeof untyped>>().toEqualTypeOf<Record<string, unknown>>();

const widened = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const loose = tool({ input: widened });
expectTypeOf<ToolInput<typeof loose>>().toEqualTypeOf<Record<string, unknown>>();

const bare = tool({ execute: (_, { signal }) => signal.aborted });
expectTypeOf<keyof ToolInput<typeof bare>>().toBeNever();

const guarded = tool({ input: z.object({ sum: z.number() }), needsApproval: async ({ sum }) => sum > 100 });

expectTypeOf({ guarded, inline, transformed, untyped, loose, bare }).toExtend<Tools>();
expectTypeOf<SchemaOutput<{ type: 'string'; nullable: true }>>().toEqualTypeOf<string | null>();
