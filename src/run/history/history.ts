/**
 * What a history says about calls: which have results, which one is next, and how far a run had come with it. A chat
 * keeps no other record of these, so all that is here is worked out from the messages alone.
 */
import { ToolmaskError } from '../../errors.js';
import { errorResult, NOT_RUN, saysNotRun } from '../../plan/tools/call-results.js';
import type { Message, ToolCall, ToolMessage } from '../../template/messages.js';
import { type Pairing, pairResults } from '../../template/pair-results.js';

/**
 * How far a run had come with a turn's next call. A stage is in the history only while a run is working on the turn. So
 * a history that is saved at any moment tells a call that may have run from one that has not, and both from one that
 * waits for the app.
 */
export type CallStage = 'queued' | 'started';

type StagedCall = ToolCall & { stage?: CallStage };

export const INTERRUPTED = 'The call was cancelled while it ran, and may have taken effect.';
export const STARTED_ELSEWHERE =
  'This call was taken up in another tab, or before a reload, and may have taken effect.';

/** The message with a stage on the call at `position`, and on no other. Returns the same object if nothing changes. */
export function withStage(message: Message, position?: number, stage?: CallStage): Message {
  const calls: StagedCall[] = (message.role === 'assistant' && message.tool_calls) || [];
  const stageAt = (index: number) => (index === position ? stage : undefined);
  if (calls.every((call, index) => call.stage === stageAt(index))) return message;
  const staged = calls.map(({ stage: _, ...call }, index) => (stageAt(index) ? { ...call, stage } : call));
  return { ...message, tool_calls: staged } as Message;
}

/** Whether a run is working through the calls of the history's last turn. */
export function isRunningCalls(messages: readonly Message[]): boolean {
  const last = messages.findLast(({ role }) => role !== 'tool');
  return last?.role === 'assistant' && Boolean(last.tool_calls?.some((call: StagedCall) => call.stage));
}

/** Whether the history ends in an answer, whole or stopped. */
export function endsInAnswer(messages: readonly Message[]): boolean {
  const last = messages.at(-1);
  return last?.role === 'assistant' && !last.tool_calls?.length;
}

/** Whether a result says that its call's outcome is not known. */
export const mayHaveRun = (result: ToolMessage | undefined): boolean =>
  result?.content === errorResult('', INTERRUPTED).content || result?.content === STARTED_ELSEWHERE;

/** The calls to which the user's latest message has led, with their results. */
export function callsOfLastRequest(messages: readonly Message[]): Pairing[] {
  const exchange = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  return pairResults(exchange).flatMap(({ pairings }) => pairings);
}

/** Whether there is such a call, other than one that was cancelled before it ran. */
export const hasActed = (messages: readonly Message[]): boolean =>
  callsOfLastRequest(messages).some(({ result }) => !saysNotRun(result));

/** Marks the user's latest message as withdrawn, or takes that mark off. Returns the same array if nothing changes. */
export function withRequestWithdrawn(messages: readonly Message[], isWithdrawn: boolean): readonly Message[] {
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const request = messages[at];
  if (request?.role !== 'user' || Boolean(request.withdrawn) === isWithdrawn) return messages;
  const { withdrawn: _, ...standing } = request;
  return messages.with(at, isWithdrawn ? { ...standing, withdrawn: true } : standing);
}

/** A message other than a result, with its calls and the results that follow it. */
export interface HistoryStep {
  readonly message: Message;
  readonly pairings: readonly (Pairing & { readonly call: StagedCall })[];
}

/** Pairs every result with its call, and refuses a history with one that has no call. */
export function stepsOf(messages: readonly Message[]): HistoryStep[] {
  // A message that was queued behind a pause cancels its calls, while the app may still be asking its user about them.
  // So a result may come late, and then takes the place of the one that says that its call did not run.
  const cancelled = new Map<string, Pairing>();
  function settle(pairing: Pairing, result: ToolMessage): void {
    const id = result.tool_call_id;
    pairing.result = result;
    if (saysNotRun(result)) cancelled.set(id, pairing);
    else cancelled.delete(id);
  }
  const paired = pairResults(messages);
  for (const { message, index, pairings } of paired) {
    for (const pairing of pairings) if (pairing.result) settle(pairing, pairing.result);
    if (message.role !== 'tool') continue;
    const pairing = cancelled.get(message.tool_call_id);
    if (!pairing) {
      throw new ToolmaskError(
        'invalid-message',
        `Message ${index} is the result of the call "${message.tool_call_id}", but no such call is waiting for one. ` +
          'Put each result once, after the assistant message that holds its call, with that id as its `tool_call_id`.',
      );
    }
    settle(pairing, message);
  }
  return paired.filter(({ message }) => message.role !== 'tool');
}

/** The history's last turn, if one of its calls has no result yet. */
export function unfinishedTurn(messages: readonly Message[]): HistoryStep | undefined {
  const last = stepsOf(messages).at(-1);
  return last?.pairings.some(({ result }) => !result) ? last : undefined;
}

/**
 * Puts each turn's results in the order of its calls, since many templates print no ids, and records a call that has
 * none as cancelled. Returns the same array if nothing changes.
 */
export function withAllResults(messages: readonly Message[]): readonly Message[] {
  const paired = stepsOf(messages).flatMap(({ message, pairings }) => [
    withStage(message),
    ...pairings.map(
      ({ call, result }) => result ?? errorResult(call.id, call.stage === 'started' ? INTERRUPTED : NOT_RUN),
    ),
  ]);
  return paired.every((message, index) => message === messages[index]) ? messages : paired;
}
