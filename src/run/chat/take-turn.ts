/**
 * One turn of a chat. This file gathers what its prompt is made of, and says what a chat takes for a valid
 * reply. `completeTurn` does the rest.
 */
import type { Outcome, ReaderEvent } from '../../plan/read/reader.js';
import type { RequestPart } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { throwIfStopped } from '../async/abort.js';
import type { TurnToRun } from '../calls/questions.js';
import type { Call } from '../events.js';
import { rejectCall } from '../generate/feedback.js';
import { completeTurn, type Valid, type Verdict } from '../generate/turn-loop.js';
import { validateWithLibrary } from '../generate/validate-with-library.js';
import { type ToolChooser, toolChooser } from '../learn/choose-tool.js';
import type { SendOptions } from '../options.js';
import { gatherIngredients } from '../prompt/prompt-ingredients.js';
import type { RunContext } from '../run-context.js';

export type ValidTurn = { type: 'answer' | 'refusal'; message: AssistantMessage } | TurnToRun;

/**
 * Generates until the model writes a whole, valid turn. Nothing is run, and the history is left alone. Given
 * a `part` of the user's message, the model reads that in its place.
 */
export async function takeTurn(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'],
  part?: RequestPart,
): Promise<ValidTurn> {
  const { model, settings, options, signal, history, images, resultSoFar, emit } = run;
  throwIfStopped(signal);
  const request = { tools, messages: history.messages, words: part?.words };
  const { system, build } = await gatherIngredients(run, toolChoice, request);
  const chooser = toolChooser(run, tools, toolChoice, part);
  const withPart = (message: Message): Message =>
    part && message === request.messages.at(-1) ? { ...message, content: part.words } : message;
  resultSoFar.text = '';
  return completeTurn<ReaderEvent, Outcome, ValidTurn>({
    engine: model.engine,
    signal,
    options,
    system,
    messages: history.messages,
    window: settings.overflow === 'fail' ? undefined : run.window,
    images,
    build: (messages: readonly Message[], others?: Tools) => build(messages.map(withPart), others),
    usage: resultSoFar.usage,
    steer: chooser?.steer,
    onAttempt: chooser?.countReading,
    onEvent(event) {
      if (event.type === 'text') resultSoFar.text += event.text;
      emit(event);
    },
    onLoopEvent(event) {
      if (event.type === 'retry') resultSoFar.text = '';
      emit(event);
    },
    judge: (outcome, confidences) => judgeTurn(outcome, tools, confidences, chooser),
  });
}

/** Accepts a turn, unless a schema library refuses one of its calls. */
async function judgeTurn(
  outcome: Valid<Outcome>,
  tools: Tools,
  confidences: readonly number[],
  chooser: ToolChooser | undefined,
): Promise<Verdict<ValidTurn>> {
  const message = assistantMessage(outcome);
  if (outcome.type !== 'calls') return { result: { type: outcome.type, message } };
  const calls: Call[] = [];
  for (const [index, { id, name, input }] of outcome.calls.entries()) {
    const checked = await validateWithLibrary(tools[name].input, input, name);
    if (checked.error) return rejectCall(checked.error, message, id);
    calls.push({
      id,
      name,
      input: checked.value,
      confidence: confidences[index],
      ...(index === 0 && chooser?.weigh(name)),
    });
  }
  return { result: { type: 'calls', message, calls, tools } };
}

function assistantMessage(outcome: Valid<Outcome>): AssistantMessage {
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
