/**
 * The record of which calls have started, which makes a call run once for the whole origin. A history cannot do that:
 * two tabs may each hold a copy of it, and a save that has failed leaves a copy from before the call.
 *
 * The record is in IndexedDB, whose transactions decide between tabs. It holds a key for each call, and nothing of the
 * conversation. Where there is no IndexedDB, as in Node, or where it fails, the memory of this process stands in.
 */
import { createStore, del, get, update } from 'idb-keyval';
import { LIMITS } from '../../limits.js';
import { stringify } from '../../template/conversation.js';
import type { Message, ToolCall } from '../../template/messages.js';
import { saysTheSame } from '../history/chat-history.js';

/** The number in the name is the version of the keys. Nothing is opened until the first call starts. */
const store = createStore('toolmask-calls-1', 'started');

const remembered = new Set<string>();

/** The shape of the ids that toolmask gives calls, which are random. */
const OWN_ID = /^[a-z\d]{9}$/i;

/**
 * The key of each call of a turn, which is the history's last or is about to join it. Other libraries use an id such as
 * `call_0` again and again, so such a call is known by a hash of the conversation that has led to it.
 */
export function callKeys(messages: readonly Message[], turn: Message): string[] {
  const callsOf = (message: Message): ToolCall[] => (message.role === 'assistant' && message.tool_calls) || [];
  const at = messages.findLastIndex((message) => saysTheSame(message, turn));
  const conversation = [...messages.slice(0, at < 0 ? undefined : at), turn];
  const ids = conversation.flatMap(callsOf).map(({ id }) => id);
  let past: string | undefined;
  return callsOf(turn).map(({ id, function: called }, position) => {
    if (OWN_ID.test(id) && ids.indexOf(id) === ids.lastIndexOf(id)) return id;
    past ??= hash(stringify(conversation.map(({ content }) => content)));
    return `#${hash(stringify([past, position, id, called]))}`;
  });
}

/** FNV-1a in 64 bits. The browser's own digests exist only in secure contexts. */
function hash(text: string): string {
  let sum = 0xcbf29ce484222325n;
  for (let at = 0; at < text.length; at++)
    sum = BigInt.asUintN(64, (sum ^ BigInt(text.charCodeAt(at))) * 0x100000001b3n);
  return sum.toString(36);
}

async function onDisk<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

/** Records that a call is about to start. Gives false if it has started before, here or in another tab. */
export async function claimCall(key: string): Promise<boolean> {
  if (remembered.has(key)) return false;
  // One process may serve many users, whose conversations can be the same. Only a random id tells theirs apart.
  if (OWN_ID.test(key)) remembered.add(key);
  if (remembered.size > LIMITS.rememberedCalls) remembered.delete(remembered.values().next().value as string);
  let isFirst = true;
  const mark = (hasStarted?: boolean) => {
    isFirst = !hasStarted;
    return true;
  };
  await onDisk(() => update(key, mark, store));
  return isFirst;
}

/** Takes a claim back, for a call that was stopped before its handler started. */
export async function releaseCall(key: string): Promise<void> {
  remembered.delete(key);
  await onDisk(() => del(key, store));
}

export async function hasStarted(key: string): Promise<boolean> {
  return remembered.has(key) || (await onDisk(() => get(key, store))) === true;
}
