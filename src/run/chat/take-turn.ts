/**
 * One turn of a chat. This file asks the app for the system text and the tools, fits the history into the context, and
 * has the model write. `generateWithRetries` does the writing and the asking again, and the functions that it is given
 * here say how a chat builds its prompt and judges a reply.
 */
import { ToolmaskError } from '../../errors.js';
import { pickOptions } from '../../options.js';
import type { Outcome } from '../../plan/read/reader.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Turn } from '../../plan/turn.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { throwIfStopped, unlessStopped } from '../async/abort.js';
import { confidences } from '../calls/confidence.js';
import type { Call, RunEvent } from '../events.js';
import { generate } from '../generate/generate.js';
import { lengthError } from '../generate/read-turn.js';
import { generateWithRetries, rejectCall, rejectInvalid, type Verdict } from '../generate/retries.js';
import { validateWithLibrary } from '../generate/validate-with-library.js';
import { GENERATE_RULES, type SendOptions } from '../options.js';
import { buildWithinContext } from '../overflow/build-within-context.js';
import { gatherIngredients } from '../prompt/prompt-ingredients.js';
import type { RunContext } from '../run-context.js';

type ValidTurn =
  | { type: 'answer' | 'refusal'; message: AssistantMessage }
  | { type: 'calls'; message: AssistantMessage; calls: Call[]; tools: Tools };

/** Generates until the model writes a whole, valid turn. Nothing is run, and the history is left alone. */
export async function takeTurn(run: RunContext, toolChoice: SendOptions['toolChoice']): Promise<ValidTurn> {
  const undoCuts = run.window.checkpoint(run.history.messages);
  try {
    return await attemptTurn(run, toolChoice);
  } catch (thrown) {
    // Old exchanges may have been dropped to make room for this reply. It did not fit even so, and so they come back.
    const dropped = thrown instanceof ToolmaskError && thrown.code === 'context-overflow' ? undoCuts() : undefined;
    if (dropped !== undefined) run.emit({ type: 'overflow', dropped });
    throw thrown;
  }
}

async function attemptTurn(run: RunContext, toolChoice: SendOptions['toolChoice']): Promise<ValidTurn> {
  const { model, settings, options, signal, resultSoFar, emit } = run;
  const { engine } = model;

  throwIfStopped(signal);
  const { system, tools, room, build } = await gatherIngredients(run, toolChoice);
  const { messages } = run.history;
  const mayDrop = settings.overflow !== 'fail';
  let neededRoom = 0;
  let latest: Turn;

  return generateWithRetries({
    signal,
    maxRetries: options.maxRetries,
    usage: resultSoFar.usage,
    async createTurn(feedback) {
      const withFeedback = (kept: readonly Message[]) => build([...kept, ...feedback]);
      const fitting = run.images.settle(messages, withFeedback, async (build) => {
        const maker = { engine, signal, build };
        if (!mayDrop) return buildWithinContext([...system, ...messages], maker);
        const { turn, events } = await run.window.fit({ ...maker, system, messages, room, neededRoom });
        for (const event of events) emit(event);
        return turn;
      });
      latest = await unlessStopped(signal, fitting);
      return latest;
    },
    generate(turn) {
      resultSoFar.text = '';
      return generate(engine, turn, { ...pickOptions(options, GENERATE_RULES), signal }, (read) =>
        emit({ type: 'progress', ...read }),
      );
    },
    onEvent(event) {
      if (event.type === 'text') resultSoFar.text += event.text;
      emit(event as RunEvent);
    },
    judge({ outcome, finish, usage, tokens }) {
      if (finish === 'end') {
        resultSoFar.text = outcome.text;
        return judgeTurn(outcome, tools, (count) => confidences(tokens, latest.createReader(), count));
      }
      const error = lengthError(usage, engine.contextSize, options.maxTokens);
      // A reply that has filled the context is tried again with a shorter prompt. That is not worth it if the reply is
      // longer than its prompt, since little room can be gained and such a reply is most often a loop.
      const roomToGain = mayDrop && run.window.canDropMore(messages) && usage.generatedTokens < usage.promptTokens;
      if (error.code !== 'context-overflow' || !roomToGain) throw error;
      neededRoom = 2 * usage.generatedTokens;
      return { error };
    },
    onRetry(error) {
      resultSoFar.text = '';
      emit({ type: 'retry', error });
    },
  });
}

/** Accepts a whole turn, unless it is invalid or a schema library refuses one of its calls. */
async function judgeTurn(
  outcome: Outcome,
  tools: Tools,
  weigh: (count: number) => number[],
): Promise<Verdict<ValidTurn>> {
  if (outcome.type === 'invalid') return rejectInvalid(outcome);
  const message = assistantMessage(outcome);
  if (outcome.type !== 'calls') return { result: { type: outcome.type, message } };
  const calls: Call[] = [];
  const chances = weigh(outcome.calls.length);
  for (const [index, { id, name, input }] of outcome.calls.entries()) {
    const checked = await validateWithLibrary(tools[name].input, input, name);
    if (checked.error) return rejectCall(checked.error, message, id);
    calls.push({ id, name, input: checked.value, confidence: chances[index] });
  }
  return { result: { type: 'calls', message, calls, tools } };
}

function assistantMessage(outcome: Exclude<Outcome, { type: 'invalid' }>): AssistantMessage {
  const reasoning = outcome.reasoning ? { reasoning_content: outcome.reasoning } : {};
  if (outcome.type === 'answer') return { role: 'assistant', content: outcome.text, ...reasoning };
  if (outcome.type === 'refusal') return { role: 'assistant', content: null, refusal: outcome.text, ...reasoning };
  return {
    role: 'assistant',
    content: outcome.text || null,
    ...reasoning,
    tool_calls: outcome.calls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: call.arguments },
    })),
  };
}
