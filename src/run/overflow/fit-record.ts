/**
 * Where a prompt is cut depends on the way in which its conversation grew, so the messages alone do not tell. A turn
 * whose prompt left out something new therefore records all that was left out, in its `fitted` field. A chat that is
 * given those messages after a reload cuts at the same places, and a stored prompt still holds.
 */
import { isObject } from '../../schema/json.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import type { Shortened } from './long-results.js';
import { canShorten, longText, shortMessage } from './long-texts.js';

/** Places are counted back from the turn that has the record, so an app may trim the start of its history. */
interface FitRecord {
  readonly version: 1;
  readonly contextSize: number;
  /** How many messages before the turn the prompt kept. It is 0 if there is no cut. */
  readonly kept: number;
  readonly shortened: readonly (readonly [back: number, whole: number, shown: number])[];
}

/** What a prompt leaves out. `cut` is the index of the first message that it keeps. */
interface Fit {
  readonly cut: number;
  readonly shortened: Shortened;
}

export const hasFitRecord = (message: Message): boolean => message.role === 'assistant' && isObject(message.fitted);

/** The record for the turn that follows these messages. */
export function writeFit(messages: readonly Message[], { cut, shortened }: Fit, contextSize: number): FitRecord {
  return {
    version: 1,
    contextSize,
    kept: cut && messages.length - cut,
    shortened: messages.flatMap((message, index) => {
      const short = index >= cut && shortened.get(message);
      return short ? [[messages.length - index, longText(message).length, short.length] as const] : [];
    }),
  };
}

/** What the record of the turn at `at` says. Whatever no longer suits the messages or the model is passed over. */
export function readFit(messages: readonly Message[], at: number, contextSize: number): Fit | undefined {
  const record = (messages[at] as AssistantMessage).fitted as FitRecord;
  if (record.version !== 1 || record.contextSize !== contextSize || !Array.isArray(record.shortened)) return undefined;
  const cut = record.kept > 0 && messages[at - record.kept]?.role === 'user' ? at - record.kept : 0;
  const entries = record.shortened.filter(Array.isArray).flatMap(([back, whole, shown]) => {
    const message = messages[at - back];
    const suits = message && canShorten(message) && longText(message).length === whole && shown >= 0;
    return suits ? [[message, shortMessage(message, shown)] as const] : [];
  });
  return { cut, shortened: new Map(entries) };
}
