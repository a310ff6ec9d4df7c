/**
 * A call whose fields are not all settled does not run. It gets a result that says so, and the turn ends in a question:
 *
 *   assistant   the call, with what its fields have come to
 *   tool        ASKED
 *   assistant   the question, which `asks` for that call
 *
 * So the history is whole, and any message may follow. One that answers the question has the call made again.
 */
import { newCallId } from '../../plan/read/call-collector.js';
import { type FilledCall, fieldSetOf, type Scene } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { AssistantMessage, Message, ToolCall } from '../../template/messages.js';
import type { Call, Certainty } from '../events.js';
import type { RunContext } from '../run-context.js';
import { lastCalls } from './last-word.js';
import { ASKED, askedCalls, storedInput } from './pending.js';
import { validated } from './resume.js';

/** A turn of calls that is ready to run. */
export interface TurnToRun {
  readonly type: 'calls';
  readonly message: AssistantMessage;
  readonly calls: Call[];
  readonly tools: Tools;
  /** Set if the first call must wait for the app, whatever its tool says. */
  readonly first?: 'wait';
}

/** The question that the history's last turn leads to, after the replies of those of its calls that ran. */
export function nextQuestion(messages: readonly Message[]): (AssistantMessage & { content: string }) | undefined {
  const pairings = lastCalls(messages);
  const asked = pairings.find(({ result }) => result?.content === ASKED)?.call;
  const question = asked?.fields?.open[0];
  if (!question) return undefined;
  const texts = [...pairings.map(({ result }) => result?.reply), question.text];
  return { role: 'assistant', content: texts.filter(Boolean).join('\n'), asks: asked.id };
}

/** The calls that were asked about, if the history ends in the message that follows their question. */
export const awaitingAnswer = (messages: readonly Message[]): ToolCall[] =>
  messages.at(-1)?.role === 'user' ? askedCalls(messages.slice(0, -1)) : [];

/**
 * Makes the asked calls again, if the user's message answers the first. `written` is the turn that the model has made of
 * that message. Without it, only a message that is plainly an answer counts.
 */
export async function answeredTurn(
  { history }: RunContext,
  [asked, ...waiting]: readonly ToolCall[],
  tools: Tools,
  written?: TurnToRun,
): Promise<TurnToRun | undefined> {
  const { name } = asked.function;
  const fields = fieldSetOf(tools[name]?.input);
  const [first, ...later] = written?.message.tool_calls ?? [];
  if (!fields || !asked.fields || (first && first.function.name !== name)) return undefined;
  const scene: Scene = { name, tools, messages: history.messages };
  const before: FilledCall = { written: storedInput(asked), filled: asked.fields };
  const answered = await (first ? fields.merge(before, storedInput(first), scene) : fields.answer(before, scene));
  if (!answered) return undefined;

  const whole = { ...asked, function: { name, arguments: JSON.stringify(answered.written) }, fields: answered.filled };
  const again = await madeAgain([whole, ...waiting], tools, history.certainties, first?.id);
  return {
    ...again,
    message: { ...again.message, ...written?.message, tool_calls: [...(again.message.tool_calls ?? []), ...later] },
    calls: [...again.calls, ...(written?.calls.slice(1) ?? [])],
  };
}

/** A turn that makes earlier calls again, under new ids. A call whose tool has gone is left out. */
export async function madeAgain(
  earlier: readonly ToolCall[],
  tools: Tools,
  certainties: ReadonlyMap<string, Certainty>,
  firstId = newCallId(),
): Promise<TurnToRun> {
  const again = earlier.filter((call) => Object.hasOwn(tools, call.function.name));
  const calls: Call[] = [];
  for (const [index, call] of again.entries()) {
    const id = index === 0 ? firstId : newCallId();
    calls.push({ ...(await validated(call, tools)), confidence: 0, ...certainties.get(call.id), id });
  }
  const toolCalls = again.map((call, index) => ({ ...call, id: calls[index].id }));
  return { type: 'calls', message: { role: 'assistant', content: null, tool_calls: toolCalls }, calls, tools };
}
