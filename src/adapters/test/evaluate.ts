import { ToolmaskError } from '../../errors.js';
import { ANYTHING, checkOptions, either, OBJECT, oneOf, type Rules, STRING } from '../../options.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Model } from '../../run/model.js';
import type { ChatOptions } from '../../run/options.js';
import { canonical, isObject } from '../../schema/json.js';
import type { Question } from '../../template/filled-fields.js';
import type { Message } from '../../template/messages.js';

/** A message, and the call that it needs. */
export interface EvaluationCase {
  text: string;
  /** `null` if no call is right. */
  tool: string | null;
  /** If given, the call's input must equal it, with nothing more. A field has its value, such as the item. */
  input?: object;
  /** The conversation before the message. */
  messages?: readonly Message[];
}

/** A case that went wrong, with what the model did. */
export interface EvaluationFailure extends EvaluationCase {
  got: { tool: string | null; input?: unknown; question?: Question; error?: ToolmaskError };
}

export interface Evaluation {
  right: number;
  total: number;
  failures: EvaluationFailure[];
  /** The score, and the failures by which tool was taken for which, the commonest first. */
  toString(): string;
}

const CASE_RULES: Rules<EvaluationCase> = {
  text: STRING,
  tool: either(STRING, oneOf(null)),
  input: OBJECT,
  messages: ANYTHING,
};

/** These are the model's failings, and count as no call. Any other error is the test's, and is thrown. */
const MODEL_FAILINGS: readonly string[] = ['max-retries', 'max-tokens', 'repetition'];
/** So many characters before any call are taken for an answer in words, which could otherwise go on for minutes. */
const LONGEST_PREAMBLE = 500;

/**
 * Sends each case to a new chat with these options, and judges the model's first turn. No handler runs. The temperature
 * is 0 unless the options give one.
 *
 * @example
 * const report = await evaluate(model, { tools }, [{ text: 'Wake me at six', tool: 'set_alarm' }]);
 * expect(report.failures, String(report)).toEqual([]);
 */
export async function evaluate<T extends Tools = Tools>(
  model: Model,
  chatOptions: ChatOptions<T>,
  cases: readonly EvaluationCase[],
): Promise<Evaluation> {
  const { tools = {}, ...others } = (chatOptions ?? {}) as ChatOptions;
  checkArguments(model, tools, cases);
  const options: ChatOptions = {
    temperature: 0,
    ...others,
    tools: typeof tools === 'function' ? async (chat) => withoutHandlers(await tools(chat)) : withoutHandlers(tools),
  };
  const failures: EvaluationFailure[] = [];
  for (const each of cases) {
    const got = await failureOf(model, options, each);
    if (got) failures.push({ ...each, got });
  }
  const report = { right: cases.length - failures.length, total: cases.length, failures };
  return Object.defineProperty(report, 'toString', { value: () => describe(report) });
}

function checkArguments(model: Model, tools: unknown, cases: readonly EvaluationCase[]): void {
  const invalid = (message: string) => new ToolmaskError('invalid-option', message);
  if (typeof model?.chat !== 'function')
    throw invalid('`evaluate` takes a model. If you have a promise of one, await it.');
  if (!Array.isArray(cases)) throw invalid('`evaluate` takes a list of cases, such as [{ text, tool }].');
  for (const [index, each] of cases.entries()) {
    checkOptions(each, CASE_RULES);
    if (!each?.text || each.tool === undefined) {
      throw invalid(`Case ${index} needs a \`text\`, and a \`tool\`, which is null if no call is right.`);
    }
    if (each.tool !== null && isObject(tools) && !Object.hasOwn(tools, each.tool)) {
      throw invalid(`Case ${index} names "${each.tool}", which is not among the tools.`);
    }
  }
}

/** A call to a tool that has no handler ends the run. */
function withoutHandlers(tools: Tools): Tools {
  if (!isObject(tools)) return tools;
  const disarmed = Object.entries(tools).map(([name, tool]) => [
    name,
    isObject(tool) ? { ...tool, execute: undefined, needsApproval: undefined } : tool,
  ]);
  return Object.fromEntries(disarmed);
}

async function failureOf(
  model: Model,
  options: ChatOptions,
  { text, tool, input, messages = options.messages }: EvaluationCase,
): Promise<EvaluationFailure['got'] | undefined> {
  const chat = model.chat({ ...options, messages });
  const run = chat.send(text);
  let said = 0;
  for await (const event of run) {
    if (event.type === 'text') said += event.text.length;
    if (event.type === 'retry') said = 0;
    if (said > LONGEST_PREAMBLE) chat.stop();
  }
  const { status, error, calls } = await run.result;
  if (status === 'aborted' && said > LONGEST_PREAMBLE) return tool === null ? undefined : { tool: null };
  if (error && !MODEL_FAILINGS.includes(error.code)) throw error;
  if (status === 'aborted') throw new ToolmaskError('aborted', 'The evaluation was aborted.');
  const { pending } = chat;
  if (!pending) return tool === null ? undefined : { tool: null, ...(error && { error }) };

  const turns = chat.messages.flatMap((message) =>
    message.role === 'assistant' && message.tool_calls ? [message.tool_calls] : [],
  );
  const made = turns.at(-1) ?? [];
  const other = made.find((call) => call.function.name !== tool);
  if (other && other.id !== pending.id) return { tool: other.function.name };
  // A schema library may add defaults or transform values, and a case may give the input before that or after.
  const isSame = (value: unknown) => canonical(asJson(value)) === canonical(asJson(input));
  const isRight = !other && (!input || isSame(pending.input) || isSame(calls[0]?.input));
  return isRight
    ? undefined
    : { tool: pending.name, input: pending.input, ...(pending.question && { question: pending.question }) };
}

const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));

function describe({ right, total, failures }: Omit<Evaluation, 'toString'>): string {
  const groups = new Map<string, string[]>();
  for (const { text, tool, input, got } of failures) {
    const isInput = got.tool === tool;
    const heading = isInput
      ? `${tool}, with another input`
      : `Wanted ${tool ?? 'no tool'}, got ${got.tool ?? 'no tool'}`;
    const detail = isInput ? describeInputs(input, got) : got.error?.code;
    groups.set(heading, [...(groups.get(heading) ?? []), `  ${JSON.stringify(text)}${detail ? `: ${detail}` : ''}`]);
  }
  const sections = [...groups]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([heading, lines]) => [`${heading} (${lines.length})`, ...lines].join('\n'));
  return [`${right} of ${total} right.`, ...sections].join('\n\n');
}

/** Shows only the keys that differ, since a field's value may be a whole item. */
function describeInputs(wanted: unknown, { input, question }: EvaluationFailure['got']): string {
  const [ours, theirs] = [wanted, input].map((each) => Object(asJson(each)) as Record<string, unknown>);
  const differing = (side: typeof ours) =>
    JSON.stringify(
      Object.fromEntries(Object.entries(side).filter(([key]) => canonical(ours[key]) !== canonical(theirs[key]))),
    );
  const asked = question ? `, and the question ${JSON.stringify(question.text)}` : '';
  return `wanted ${differing(ours)}, got ${differing(theirs)}${asked}`;
}
