import { DECLINED } from '../../plan/tools/call-results.js';
import type { Message } from '../../template/messages.js';
import { type HistoryStep, stepsOf } from '../history/history.js';

/** The calls of the history's last turn. */
export const lastCalls = (messages: readonly Message[]): HistoryStep['pairings'] =>
  stepsOf(messages).at(-1)?.pairings ?? [];

/**
 * The text with which the app ends a run, if the history's last turn leaves the model nothing to say. That is so when
 * every call has a `reply`. It is also so when the user has declined a call and given no reason, since a small model
 * then often reports that it did the thing. The text may be empty.
 */
export function lastWord(messages: readonly Message[]): string | undefined {
  const results = lastCalls(messages).map(({ result }) => result);
  const replies = results.flatMap((result) => (typeof result?.reply === 'string' ? result.reply : []));
  const denials = results.flatMap((result) => (String(result?.content).startsWith(DECLINED) ? result : []));
  const isOver =
    denials.length > 0 ? denials.every((denial) => denial?.content === DECLINED) : replies.length === results.length;
  return results.length > 0 && isOver ? replies.filter(Boolean).join('\n') : undefined;
}
