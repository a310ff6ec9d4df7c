/**
 * Chooses which of many tools to offer. Tools stand near the start of a prompt, so any change to them makes the model
 * read the whole conversation again. The choice is therefore made once for each message of the user's, and it stays as
 * it was unless that message clearly needs a tool that is not on offer. It follows from the history, so chats can share
 * one function.
 */
import { ToolmaskError } from '../errors.js';
import { textOf } from '../formats/write/content.js';
import type { Embedder } from '../model/load-embedder.js';
import { checkOptions, nearestName, OBJECT, type Rules, STRING, wholeNumber } from '../options.js';
import { blamingTool } from '../plan/tools/check-tools.js';
import { checkToolFields, type Tools } from '../plan/tools/tool.js';
import { isObject } from '../schema/json.js';
import type { Message } from '../template/messages.js';
import { type EmbedderPrefixes, searchByMeaning } from './by-meaning.js';
import { searchByWords } from './by-words.js';
import { type Ranking, rank } from './ranking.js';
import { toolText } from './tool-text.js';

export interface RelevantToolsOptions<T extends Tools = Tools> {
  /** The most tools to offer at once, those of `always` included. */
  limit: number;
  /** The names of tools that every turn is offered. */
  always?: readonly (keyof T & string)[];
  /** With one, tools are found by meaning as well as by their words. */
  embedder?: Pick<Embedder, 'embed'>;
  /** For an embedder that was trained with them, such as E5's `{ query: 'query: ', document: 'passage: ' }`. */
  prefixes?: EmbedderPrefixes;
}

/** A subset of the tools `T`. If their names are not known to the compiler, it is the same type. */
export type SomeTools<T extends Tools> = string extends keyof T ? T : Partial<T>;

const RULES: Rules<RelevantToolsOptions> = {
  limit: wholeNumber(1),
  always: ['an array of names', (value) => Array.isArray(value) && value.every((name) => typeof name === 'string')],
  embedder: ['what `await loadEmbedder(…)` gives', (value) => typeof (value as Embedder).embed === 'function'],
  prefixes: [OBJECT[0], OBJECT[1], { query: STRING, document: STRING }],
};

/** Of a history that has not been seen before, as after a reload, only so many of the user's messages are searched. */
const REPLAYED_MESSAGES = 16;
/** Only the ends of a longer message are searched, since the middle is most often something that it quotes. */
const SEARCHED_LENGTH = 2000;

/**
 * Gives a function for a chat's `tools`, which offers the model only those that fit the conversation.
 *
 * @example
 * const chat = model.chat({ tools: relevantTools(await mcpTools(client), { limit: 8, always: ['search'] }) });
 */
export function relevantTools<T extends Tools>(
  tools: T,
  options: RelevantToolsOptions<NoInfer<T>>,
): (chat: { messages: readonly Message[]; signal?: AbortSignal }) => Promise<SomeTools<T>> {
  const { limit, always, embedder, prefixes } = checkArguments(tools, options);
  const all = new Map(Object.entries(tools).filter(([, tool]) => tool !== undefined));
  const names = [...all.keys()];
  const texts = Array.from(all, ([name, tool]) =>
    blamingTool(name, () => {
      checkToolFields(tool);
      return toolText(name, tool);
    }),
  );
  const byWords = searchByWords(texts);
  const byMeaning = embedder && searchByMeaning(texts, embedder, prefixes);
  const chosenFor = new WeakMap<Message, readonly string[]>();

  async function search(message: string, signal?: AbortSignal): Promise<Ranking> {
    const half = SEARCHED_LENGTH / 2;
    const text = message.length > SEARCHED_LENGTH ? `${message.slice(0, half)} ${message.slice(-half)}` : message;
    return rank(text.trim() ? [...byWords(text), ...((await byMeaning?.(text, signal)) ?? [])] : []);
  }

  /** The names of the tools that these messages call, the latest first, and each only once. */
  function calledIn(messages: readonly Message[]): string[] {
    const calls = messages.flatMap((message) => (message.role === 'assistant' && message.tool_calls) || []);
    return [...new Set(calls.map((call) => call.function.name).reverse())].filter((name) => all.has(name));
  }

  /** The tools for the user's message at `at`. `before` is the choice for the message before that one. */
  async function choose(messages: readonly Message[], at: number, before?: readonly string[], signal?: AbortSignal) {
    const { clear, likely, named, pressing, isVague } = await search(textOf(messages[at].content), signal);
    const half = Math.ceil((limit - always.length) / 2);
    // "And in Paris?" needs the tool of the message before it, whatever its own words may match.
    const earlier = calledIn(messages.slice(0, at)).filter((name) => !always.includes(name));
    const needed = first(limit, always, pressing.slice(0, half), earlier.slice(0, half));
    // A short offer left tools out, and must not stay so short when the user asks for one of them in passing.
    const wanted = before && before.length < limit ? [...needed, ...named] : needed;
    if (before && wanted.every((name) => before.includes(name))) return before;
    // The model may have asked a question in place of calling, so the best tool for the last subject stays too.
    const lastBest = before?.slice(always.length, always.length + 1) ?? [];
    return first(limit, needed, clear, lastBest, likely, before ?? [], isVague ? names : []);
  }

  /** The tools for the next turn: the choice for the latest message, and any tool that has been called since. */
  async function offer(messages: readonly Message[], signal?: AbortSignal): Promise<readonly string[]> {
    const requests = messages.flatMap(({ role }, at) => (role === 'user' ? at : [])).slice(-REPLAYED_MESSAGES);
    const known = requests.findLastIndex((at) => chosenFor.has(messages[at]));
    let chosen = chosenFor.get(messages[requests[known]]);
    for (const at of requests.slice(known + 1)) {
      chosen = await choose(messages, at, chosen, signal);
      chosenFor.set(messages[at], chosen);
    }
    const kept = first(Infinity, always, calledIn(messages.slice(requests.at(-1))));
    const offered = first(Math.max(limit, kept.length), kept, chosen ?? names);
    // In a fixed order, two offers start alike for as long as they can, and the model need not read that part again.
    return first(Infinity, always, names).filter((name) => offered.includes(name));
  }

  return async ({ messages, signal }) => {
    const offered = all.size > limit ? await offer(messages, signal) : names;
    return Object.fromEntries(offered.map((name) => [name, all.get(name)])) as SomeTools<T>;
  };
}

/** The first `count` different names in these lists. */
const first = (count: number, ...lists: (readonly string[])[]): string[] => [...new Set(lists.flat())].slice(0, count);

function checkArguments(tools: Tools, options: object) {
  const invalid = (message: string) => new ToolmaskError('invalid-option', message);
  if (!isObject(tools) || Symbol.toStringTag in tools) {
    throw invalid(
      '`relevantTools` takes an object with a tool under each name. If you have a promise of one, await it.',
    );
  }
  const { limit, always: given = [], embedder, prefixes } = checkOptions(options as RelevantToolsOptions, RULES);
  const always = [...new Set(given)];
  if (limit === undefined) throw invalid('`relevantTools` needs a `limit`, such as { limit: 8 }.');
  if (prefixes && !embedder) throw invalid('`prefixes` are for an `embedder`. Pass one, or leave them out.');
  if (always.length > limit)
    throw invalid(`\`always\` has ${always.length} tools, which \`limit\` must include. Raise it.`);
  for (const name of always.filter((each) => !Object.hasOwn(tools, each))) {
    const meant = nearestName(name, Object.keys(tools));
    throw invalid(
      `\`always\` names "${name}", which is not among the tools.${meant ? ` Did you mean "${meant}"?` : ''}`,
    );
  }
  return { limit, always, embedder, prefixes };
}
