/**
 * What the AI SDK adapter and the OpenAI adapter share. Their clients keep the history and run the tools themselves, so
 * there is no chat here: each adapter translates a request into a `CompletionRequest`, and translates the stream of one
 * answer back.
 *
 * No mask offers both calls and an output schema. So a request that has both takes up to two turns. In the first, the
 * model may call a tool, and any text that it writes is not sent. If it makes no call, the second turn writes the
 * object. `maxTokens` is one budget for both turns and all their retries.
 */
import { ToolmaskError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { createObjectTurn } from '../../plan/object-turn.js';
import { compilePlan, type PlanOptions } from '../../plan/plan.js';
import type { Tools } from '../../plan/tools/tool.js';
import { type Stream, startStream } from '../../run/async/stream.js';
import { checkMessages } from '../../run/history/check-messages.js';
import { withAllResults } from '../../run/history/history.js';
import { SEND_RULES, type SendOptions } from '../../run/options.js';
import { isOverflow, withOverflowCause } from '../../run/overflow/explain-overflow.js';
import { isObject } from '../../schema/json.js';
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { Message } from '../../template/messages.js';
import { ADAPTER_RULES, type AdapterOptions } from './adapter-options.js';
import type { AdapterSession } from './adapter-session.js';
import { Answer, type AnswerDelta, type Completion } from './answer.js';
import { FittedHistory } from './fitted-history.js';

const REQUEST_RULES = { ...SEND_RULES, ...ADAPTER_RULES };

export interface CompletionRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description?: string; input?: JsonSchema }[];
  /** The answer is JSON that fits this schema. The model is told its name and description too. */
  readonly output?: { readonly schema: JsonSchema; readonly name?: string; readonly description?: string };
  readonly options: SendOptions & AdapterOptions;
  /** Whether the client gets the deltas as they come, after which they cannot be taken back. */
  readonly stream: boolean;
}

export interface CompletionStream extends Stream<AnswerDelta, Completion> {
  /** What the prompt leaves out of the history. It is known by the first delta. */
  warnings(): readonly string[];
}

/** Starts to answer a request. Unlike a chat's run, the stream rejects on an abort or a fault. */
export function complete(session: AdapterSession, request: CompletionRequest): CompletionStream {
  let history: FittedHistory | undefined;
  const stream = startStream<AnswerDelta, Completion>(async (emit) => {
    const options = { ...session.defaults, ...checkOptions(request.options, REQUEST_RULES) };
    const { signal = new AbortController().signal, overflow, maxTokens } = options;
    const given = withAllResults(checkMessages(request.messages));
    const tools = toolsByName(request.tools);
    const model = await session.holder.get(signal);
    const { engine, template } = model.internals;
    history = new FittedHistory({ ...session.open(model, given), engine, signal, overflow, maxTokens });
    try {
      const answer = new Answer(model, history, options, request.stream ? emit : undefined);
      return await write(answer, { ...request, options }, { template, tools });
    } catch (thrown) {
      session.holder.notice(thrown);
      if (!isOverflow(thrown)) throw thrown;
      const build = (messages: readonly Message[], withTools: boolean) =>
        compilePlan({ template, tools: withTools ? tools : {} }).createTurn({ messages });
      throw await withOverflowCause(thrown, { engine, signal, messages: history.shown, build });
    }
  });
  return { ...stream, warnings: () => history?.warnings ?? [] };
}

async function write(answer: Answer, request: CompletionRequest, planned: PlanOptions): Promise<Completion> {
  const { template } = planned;
  const { toolChoice, maxCalls, thinking } = request.options;
  const plan = compilePlan(planned);
  const chatTurn = (messages: readonly Message[]) => plan.createTurn({ messages, toolChoice, maxCalls, thinking });
  if (!request.output) return answer.toCompletion(await answer.takeTurn(chatTurn, { sendsText: true }));

  const schema = described(request.output);
  // A request that demands a call and has no tools goes to the plan too, whose error says what is wrong.
  const mayCall = (toolChoice ?? 'auto') === 'auto' ? request.tools.length > 0 : toolChoice !== 'none';
  const objectTurn = (messages: readonly Message[]) => createObjectTurn({ template, schema, messages, thinking });
  const called = mayCall ? await answer.takeTurn(chatTurn, { sendsText: false }) : undefined;
  return answer.toCompletion(called ?? (await answer.takeTurn(objectTurn, { sendsText: true })));
}

function toolsByName(list: CompletionRequest['tools']): Tools {
  const twice = list.find(({ name }, index) => list.findIndex((other) => other.name === name) < index);
  if (twice) throw new ToolmaskError('invalid-tool', `Two tools are named "${twice.name}".`, { tool: twice.name });
  return Object.fromEntries(list.map(({ name, ...tool }) => [name, tool]));
}

/** The prompt shows the schema, so what the client says of its output goes into the schema's description. */
function described({ schema, name, description }: NonNullable<CompletionRequest['output']>): JsonSchema {
  const root = schema === true ? {} : schema;
  const heading = [name, description].filter(Boolean).join(': ');
  if (!heading || !isObject(root)) return schema;
  const own = root.description === description ? undefined : root.description;
  return { ...root, description: own ? `${heading}\n${own}` : heading };
}
