/**
 * Of two requests in one message, a small model drops one or mixes them up. So a chat that has examples and fields cuts
 * such a message into its requests, and has the model write the call for each as if the user had said only that.
 */
import { routingOf } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { ToolCall } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { Call } from '../events.js';
import { classify, questionFor } from '../learn/choose-tool.js';
import type { SendOptions } from '../options.js';
import type { RunContext } from '../run-context.js';
import { takeTurn, type ValidTurn } from './take-turn.js';

/** One turn with the calls of all the requests. Gives undefined for any other message. */
export async function turnForSeveralRequests(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'],
): Promise<ValidTurn | undefined> {
  const { history, options, signal } = run;
  const last = history.messages.at(-1);
  if (last?.role !== 'user' || typeof last.content !== 'string' || options.maxCalls === 1) return undefined;
  const routing = routingOf(tools);
  const question = routing && questionFor(run, tools, toolChoice);
  if (!question) return undefined;

  const oddsOf = (message: string) => classify(run, question.lesson, message);
  const parts = await unlessStopped(signal, routing.split({ tools, messages: history.messages }, oddsOf));
  if (parts.length === 0) return undefined;

  const calls: Call[] = [];
  const written: ToolCall[] = [];
  for (const part of parts) {
    const turn = await takeTurn(run, tools, toolChoice, part);
    // The model has said why it cannot make this call. The others may rest on it, so none runs.
    if (turn.type !== 'calls') return turn;
    // A part is one request, so a call to a second tool is the model's own idea.
    const isWanted = (_: unknown, at: number) => turn.calls[at].name === turn.calls[0].name;
    calls.push(...turn.calls.filter(isWanted));
    written.push(
      ...(turn.message.tool_calls ?? []).filter(isWanted).map((call) => ({ ...call, answersTo: part.words })),
    );
  }
  const message = { role: 'assistant' as const, content: null, tool_calls: written.slice(0, options.maxCalls) };
  return { type: 'calls', message, calls: calls.slice(0, options.maxCalls), tools };
}
