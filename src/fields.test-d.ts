import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { day, fields, pick, quote, time } from './fields.js';
import { tool } from './plan/tools/tool.js';
import type { PendingCall } from './run/events.js';

type Guest = { id: number; name: string };
declare const guests: Guest[];

const book = tool({
  input: fields({
    guest: pick(() => guests, { label: (guest) => guest.name, default: () => guests.at(0) }),
    others: pick(guests, { label: (guest) => guest.name, many: true, optional: true }),
    room: pick(['Red', 'Blue']),
    day: day(),
    time: time({ between: ['17:00', '23:00'] }),
    wishes: quote({ optional: true }),
    people: z.int(),
    note: z.string().optional(),
    floor: { type: 'integer' },
  }),
  execute: (input) =>
    expectTypeOf(input).toEqualTypeOf<{
      guest: Guest;
      others?: Guest[];
      room: string;
      day: string;
      time: string;
      wishes?: string;
      people: number;
      note?: string;
      floor: number;
    }>(),
});

declare const pending: PendingCall<{ book: typeof book }>;
if (pending.question) expectTypeOf(pending.input.guest).toEqualTypeOf<Guest | undefined>();
else expectTypeOf(pending.input.guest).toEqualTypeOf<Guest>();
