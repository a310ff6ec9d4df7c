/**
 * What a model is told when its turn is rejected: a few messages that show it what it wrote, and what was wrong with
 * that. They go at the end of the next attempt's prompt, where the engine's cache still holds for all before them, and
 * they never join the history.
 */
import { ToolmaskError } from '../../errors.js';
import type { MeantCall } from '../../plan/read/call-collector.js';
import { errorResult } from '../../plan/tools/call-results.js';
import type { AssistantMessage, Message } from '../../template/messages.js';

const EMOJI = /^\p{Extended_Pictographic}\S*\s+(?=\S)/u;

export interface Rejection {
  readonly error: ToolmaskError;
  /** A rejection without feedback is not the model's fault, and is never reported as `max-retries`. */
  readonly feedback?: readonly Message[];
}

/** The outcome of a turn that its reader has found invalid. */
export interface InvalidOutcome {
  readonly error: ToolmaskError;
  /** The call in which the model meant something that is not allowed. */
  readonly meant?: MeantCall;
  /** What the model is shown as its reply. */
  readonly written?: string;
}

/** Tells the model that its reply could not be read or did not fit. */
export function rejectReply(error: ToolmaskError, reply = ''): Rejection {
  const complaint = `Your reply was rejected (${describe(error)}). Write it again, corrected.`;
  const shown: Message[] = reply ? [{ role: 'assistant', content: reply }] : [];
  return { error, feedback: [...shown, { role: 'user', content: complaint }] };
}

/** Tells the model why its turn was invalid. If it meant something that is not allowed, it is shown that call. */
export function rejectInvalid({ error, meant, written }: InvalidOutcome): Rejection {
  if (!meant) return rejectReply(error, written);
  const { id, closest = [], ...called } = meant;
  const reply: AssistantMessage = {
    role: 'assistant',
    content: null,
    tool_calls: [{ id, type: 'function', function: called }],
  };
  const feedback: Message[] = [reply, errorResult(id, `${error.message} Nothing ran.`)];
  if (closest.length === 0) return { error, feedback };
  // A small model apologises for an error, whatever it says. It calls again only when it is asked to.
  const matches = closest.map((value) => JSON.stringify(withoutEmoji(value, closest))).join(' or ');
  const hint = `The closest match is ${matches}. Call ${called.name} with the value that fits the request.`;
  return { error, feedback: [...feedback, { role: 'user', content: hint }] };
}

/** A small model avoids a value that starts with an emoji. It can write the rest, which the engine takes for the whole. */
function withoutEmoji(value: string, others: readonly string[]): string {
  const isDistinct = others.every((other) => other === value || other.replace(EMOJI, '') !== value.replace(EMOJI, ''));
  return isDistinct ? value.replace(EMOJI, '') : value;
}

/** Shows the model its own calls, with the error as the result of the one at fault. */
export function rejectCall(error: ToolmaskError, reply: AssistantMessage, faultyId: string): Rejection {
  const results = (reply.tool_calls ?? []).map(({ id }) =>
    errorResult(id, `${id === faultyId ? describe(error) : 'another call was invalid'}. Nothing ran. Call again.`),
  );
  return { error, feedback: [reply, ...results] };
}

function describe({ code, tool, pointer, message }: ToolmaskError): string {
  return `${code}${tool ? ` in ${tool}` : ''}${pointer ? ` at ${pointer}` : ''}: ${message}`;
}

export function outOfRetries(cause: ToolmaskError, tries: number): ToolmaskError {
  const advice = 'Raise `maxRetries`, or say in a description what the schema asks for.';
  return new ToolmaskError(
    'max-retries',
    `The model wrote nothing valid in ${tries} ${tries === 1 ? 'try' : 'tries'} (${describe(cause)}). ${advice}`,
    { tool: cause.tool, pointer: cause.pointer, cause },
  );
}
