// What the user has taught the assistant, by saying which tool a message was meant for.
import type { Tools } from 'toolmask';
import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';

/** The oldest are forgotten, since each is read again by every model that the user loads. */
const MOST_KEPT = 100;

const saved = await openSaved('corrections', z.array(z.object({ text: z.string(), tool: z.nullable(z.string()) })), []);

export const corrections = saved.current;

/** A `tool` of null says that the message needed none. */
export const teach = (text: string, tool: string | null): Promise<void> =>
  saved.change((list) => [...list.filter((each) => each.text !== text), { text, tool }].slice(-MOST_KEPT));

export const forgetCorrections = (): Promise<void> => saved.change(() => []);

export const taughtFor = (name: string | null): string[] =>
  corrections.value.flatMap(({ text, tool }) => (tool === name ? text : []));

export function withCorrections<T extends Tools>(tools: T): T {
  const taught = Object.entries(tools).map(([name, tool]) => [
    name,
    { ...tool, examples: [...(tool.examples ?? []), ...taughtFor(name)] },
  ]);
  return Object.fromEntries(taught);
}
