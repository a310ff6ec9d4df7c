/**
 * Generates a turn until it is valid. The mask makes most turns valid the first time, but it cannot enforce everything:
 * a schema library has refinements of its own, and the engine breaks a turn off where the model means a value that the
 * mask bans.
 *
 * Each attempt is read and then judged. A rejection comes with feedback, which is a few messages that show the model
 * what it wrote and what was wrong with it. The feedback goes at the end of the next attempt's prompt, where the
 * engine's cache still holds for all before it, and it never joins the history. Chats, `generateObject` and the
 * adapters share this loop, and each says through `RetryLoop` how to build a prompt and how to judge.
 */
import { ToolmaskError } from '../../errors.js';
import type { MeantCall } from '../../plan/read/call-collector.js';
import type { Turn } from '../../plan/turn.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { stopError, throwIfStopped, unlessStopped } from '../async/abort.js';
import type { EngineTurn, Generation, Usage, WeighedToken } from '../engine.js';
import { errorResult } from '../history/history.js';
import { addUsage } from '../usage.js';
import { type OutputReader, readTurn } from './read-turn.js';

const DEFAULT_MAX_RETRIES = 2;
const EMOJI = /^\p{Extended_Pictographic}\S*\s+(?=\S)/u;

/** One try at a turn that was not aborted. */
export interface Attempt<Outcome> {
  readonly outcome: Outcome;
  readonly finish: 'end' | 'length';
  readonly usage: Usage;
  readonly tokens: readonly WeighedToken[];
}

interface Rejection {
  readonly error: ToolmaskError;
  /**
   * What the model is told. A rejection without it is not the model's fault, and is never reported as `max-retries`.
   */
  readonly feedback?: readonly Message[];
}

export type Verdict<Result> = { readonly result: Result } | Rejection;

interface RetryLoop<Event, Outcome, Result> {
  readonly signal: AbortSignal;
  readonly maxRetries?: number;
  /** Each attempt's tokens are added to this, however the loop ends. */
  readonly usage: Usage;
  /** Builds the next attempt's turn, with this feedback at the end of its prompt. */
  createTurn(
    feedback: readonly Message[],
  ): Turn<OutputReader<Event, Outcome>> | Promise<Turn<OutputReader<Event, Outcome>>>;
  generate(turn: EngineTurn): Generation;
  onEvent(event: Event): void;
  /** Accepts or rejects an attempt. It throws a fault that no retry can mend. */
  judge(attempt: Attempt<Outcome>): Verdict<Result> | Promise<Verdict<Result>>;
  /** Called when an attempt's events are void, since another attempt follows. */
  onRetry?(error: ToolmaskError): void;
}

/** Generates one turn, and again with feedback for as long as it is rejected and retries are left. An abort rejects. */
export async function generateWithRetries<
  Event extends { type: string },
  Outcome extends { events: readonly Event[] },
  Result,
>(loop: RetryLoop<Event, Outcome, Result>): Promise<Result> {
  const { signal, maxRetries = DEFAULT_MAX_RETRIES } = loop;
  const feedback: Message[] = [];
  let request: Turn['request'];
  for (let tries = 1; ; tries++) {
    throwIfStopped(signal);
    const turn = await loop.createTurn(feedback);
    throwIfStopped(signal);
    const reader = turn.createReader();
    // A later try's last user message may be our own feedback.
    request ??= turn.request;
    // The last try is not checked against the user's words, so that a valid choice can never be what fails a run.
    const checkAgainst = request && tries <= maxRetries ? { ...request, isRetry: tries > 1 } : undefined;
    const generation = loop.generate({ ...turn, declines: reader.declines(tries > maxRetries), checkAgainst });
    const seen = new Set<string>();
    const {
      outcome,
      finish,
      usage,
      error,
      tokens = [],
    } = await readTurn(generation, reader, (event) => {
      seen.add(event.type);
      loop.onEvent(event);
    });
    addUsage(loop.usage, usage);
    if (finish === 'aborted' || signal.aborted) throw stopError(signal.reason);

    // `error` means that the model was repeating itself. Among calls, that has run nothing and shown nothing, so it is
    // worth another try. In text, the user has seen it already.
    if (error && (tries > maxRetries || seen.has('text') || !seen.has('call-delta'))) throw error;
    const verdict = error
      ? rejectReply(error)
      : await unlessStopped(signal, loop.judge({ outcome, finish, usage, tokens }));
    if ('result' in verdict) return verdict.result;
    if (tries > maxRetries) throw verdict.feedback ? outOfRetries(verdict.error, tries) : verdict.error;
    feedback.push(...(verdict.feedback ?? []));
    loop.onRetry?.(verdict.error);
  }
}

/** Tells the model that its reply could not be read or did not fit. */
export function rejectReply(error: ToolmaskError, reply = ''): Rejection {
  const complaint = `Your reply was rejected (${describe(error)}). Write it again, corrected.`;
  const shown: Message[] = reply ? [{ role: 'assistant', content: reply }] : [];
  return { error, feedback: [...shown, { role: 'user', content: complaint }] };
}

/** Tells the model why its turn was invalid. If it meant something that is not allowed, it is shown that call. */
export function rejectInvalid({ error, meant }: { error: ToolmaskError; meant?: MeantCall }): Rejection {
  if (!meant) return rejectReply(error);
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

function outOfRetries(cause: ToolmaskError, tries: number): ToolmaskError {
  const advice = 'Raise `maxRetries`, or say in a description what the schema asks for.';
  return new ToolmaskError(
    'max-retries',
    `The model wrote nothing valid in ${tries} ${tries === 1 ? 'try' : 'tries'} (${describe(cause)}). ${advice}`,
    { tool: cause.tool, pointer: cause.pointer, cause },
  );
}
