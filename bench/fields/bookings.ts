/** Requests that people wrote, each with its one tool, and with every value that they gave. */
import { readFileSync } from 'node:fs';
import { mock } from 'node:test';
import type { Model, SchemaInput } from 'toolmask';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import type { Library } from './library.js';

type Input = Readonly<Record<string, string>>;

interface Booking {
  readonly id: string;
  readonly today: string;
  readonly text: string;
  readonly input: Input;
  readonly tool: {
    name: string;
    description: string;
    fields: Record<string, { kind: 'day' | 'time' | 'words'; description: string }>;
  };
}

export interface Answer {
  readonly input: Input;
  readonly asks: boolean;
  /** What the model wrote. */
  readonly written?: unknown;
}

export const HALVES = ['tuning', 'held-out'] as const;
export const WAYS = ['fields', 'plain'] as const;

const PLAIN_HINTS = { day: ', as YYYY-MM-DD', time: ', as HH:MM on a 24-hour clock', words: '' };

/** Every other request, in the order of their tools, so that the cache holds. */
export function readBookings(half: (typeof HALVES)[number]): Booking[] {
  const path = corpusPath('apps', 'bookings.json');
  if (!path) throw new Error(NO_CORPUS);
  const { today, tools, requests } = JSON.parse(readFileSync(path, 'utf8'));
  return (requests as { text: string; tool: string; input: Input }[])
    .map((request, index) => ({ ...request, index }))
    .filter(({ index }) => HALVES[index % 2] === half)
    .sort((a, b) => a.tool.localeCompare(b.tool))
    .map(({ index, text, tool, input }) => ({ id: String(index), today, text, input, tool: tools[tool] }));
}

export async function ask(
  { fields, day, time, quote }: Library,
  model: Model,
  way: (typeof WAYS)[number],
  { today, text, tool: { name, description, fields: declared } }: Booking,
): Promise<Answer> {
  const members = Object.fromEntries(
    Object.entries(declared).map(([key, { kind, description }]) => [
      key,
      way === 'fields'
        ? { day, time, words: quote }[kind]({ description, optional: true })
        : { type: 'string', description: description + PLAIN_HINTS[kind] },
    ]),
  );
  const input: SchemaInput = way === 'fields' ? fields(members) : { type: 'object', properties: members };
  const now = new Date(`${today}T10:00`);
  const system = `Today is ${now.toLocaleDateString('en', { weekday: 'long' })}, ${today}.`;
  const chat = model.chat({ tools: { [name]: { description, input } }, ...(way === 'plain' && { system }) });

  mock.timers.enable({ apis: ['Date'], now });
  await chat.send(text, { toolChoice: 'required', temperature: 0, maxTokens: 200 }).result;
  mock.timers.reset();
  const written = chat.messages.find((message) => message.role === 'assistant')?.tool_calls?.[0].function.arguments;
  return { input: (chat.pending?.input ?? {}) as Input, asks: Boolean(chat.pending?.question), written };
}

/** Case and the spaces around a value do not count, and an empty string is no value. A question is not right. */
export function judge({ input: wanted }: Booking, { input, asks }: Answer): { isRight: boolean; isWrong: boolean } {
  const plain = (value = '') => value.trim().toLowerCase();
  const differs = (key: string) => plain(input[key]) !== plain(wanted[key]);
  const isWrong = Object.keys(input).some((key) => plain(input[key]) && differs(key));
  return { isWrong, isRight: !isWrong && !asks && !Object.keys(wanted).some(differs) };
}
