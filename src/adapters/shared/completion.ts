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
import { textOf } from '../../formats/write/content.js';
import { checkOptions } from '../../options.js';
import { createObjectTurn } from '../../plan/object-turn.js';
import { compilePlan, type PlanOptions } from '../../plan/plan.js';
import type { Tools } from '../../plan/tools/tool.js';
import { type Stream, startStream } from '../../run/async/stream.js';
import { ChatImages } from '../../run/history/chat-images.js';
import { checkMessages } from '../../run/history/check-messages.js';
import { withAllResults } from '../../run/history/history.js';
import { SEND_RULES, type SendOptions } from '../../run/options.js';
import type { ContextWindow } from '../../run/overflow/context-window.js';
import { isOverflow, withOverflowCause } from '../../run/overflow/explain-overflow.js';
import { isObject } from '../../schema/json.js';
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { ADAPTER_RULES, type AdapterOptions } from './adapter-options.js';
import type { AdapterSession } from './adapter-session.js';
import { Answer, type AnswerDelta, type Completion } from './answer.js';

const REQUEST_RULES = { ...SEND_RULES, ...ADAPTER_RULES };

export interface CompletionRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description?: string; input?: JsonSchema }[];
  /** The answer is JSON that fits this schema. The model is told its name and description too. */
  readonly output?: { readonly schema: JsonSchema; readonly name?: string; readonly description?: string };
  readonly options: SendOptions & AdapterOptions;
  /** Whether the client gets the deltas as they come, after which they cannot be taken back. */
  readonly stream: boolean;
  /** Set for a protocol that cannot take back a part of a call. */
  readonly gate?: {
    /** Whether the client gets this delta. */
    admits(delta: AnswerDelta): boolean;
    /** The tool that a retry must call, since a part of such a call was admitted. */
    readonly begunTool: string | undefined;
  };
}

export interface CompletionStream extends Stream<AnswerDelta, Completion> {
  /** What the prompt leaves out of the history. It is known by the first delta. */
  warnings(): readonly string[];
}

/** Starts to answer a request. Unlike a chat's run, the stream rejects on an abort or a fault. */
export function complete(session: AdapterSession, request: CompletionRequest): CompletionStream {
  let warnings = (): string[] => [];
  const stream = startStream<AnswerDelta, Completion>(async (emit) => {
    const options = { ...session.defaults, ...checkOptions(request.options, REQUEST_RULES) };
    const { signal = new AbortController().signal } = options;
    const { history, begun } = withoutBegunAnswer(withAllResults(checkMessages(request.messages)), request);
    const tools = toolsByName(request.tools);
    const model = await session.holder.get(signal);
    const { engine, template, takesImages } = model.internals;
    const { messages, window: kept } = session.open(model, history);
    const window = options.overflow === 'fail' ? undefined : kept;
    if (window) warnings = () => leftOut(window, messages);
    const send = (delta: AnswerDelta) => (request.gate?.admits(delta) ?? true) && emit(delta);
    try {
      const images = takesImages ? undefined : ChatImages.unseen();
      const answer = new Answer(
        { engine, signal, options, messages, window, images },
        request.stream ? send : undefined,
      );
      return await write(answer, { ...request, options }, { template, tools }, begun);
    } catch (thrown) {
      session.holder.notice(thrown);
      if (!isOverflow(thrown)) throw thrown;
      const build = (shown: readonly Message[], withTools: boolean) =>
        compilePlan({ template, tools: withTools ? tools : {} }).createTurn({ messages: shown });
      throw await withOverflowCause(thrown, { engine, signal, history: messages, window, build });
    }
  });
  return { ...stream, warnings: () => warnings() };
}

async function write(answer: Answer, request: CompletionRequest, planned: PlanOptions, begun?: string) {
  const { template } = planned;
  const { toolChoice, maxCalls, thinking } = request.options;
  let plan = compilePlan(planned);
  // An envelope holds text or calls, so once its text has begun there is no more need of it.
  if (begun && plan.format === 'envelope') plan = compilePlan({ template });
  const chatTurn = (messages: readonly Message[]) => {
    const name = request.gate?.begunTool;
    return plan.createTurn({ messages, toolChoice: name ? { name } : toolChoice, maxCalls, thinking, begun });
  };
  if (!request.output) return answer.toCompletion(await answer.add(chatTurn, 'prose'));

  const schema = described(request.output);
  // A request that demands a call and has no tools goes to the plan too, whose error says what is wrong.
  const mayCall = (toolChoice ?? 'auto') === 'auto' ? request.tools.length > 0 : toolChoice !== 'none';
  const objectTurn = (messages: readonly Message[]) => createObjectTurn({ template, schema, messages, thinking });
  const called = mayCall ? await answer.add(chatTurn, 'calls') : undefined;
  return answer.toCompletion(called ?? (await answer.add(objectTurn, 'object')));
}

/**
 * A history that ends in the assistant's text asks for more of that text, as it does of llama-server. A request that
 * demands a call or an object cannot mean that.
 */
function withoutBegunAnswer(
  messages: readonly Message[],
  { output, options: { toolChoice = 'auto' } }: CompletionRequest,
): { history: readonly Message[]; begun?: string } {
  const last = messages.at(-1) as AssistantMessage | undefined;
  const wantsText = !output && (toolChoice === 'auto' || toolChoice === 'none');
  if (!wantsText || messages.length < 2 || last?.role !== 'assistant' || last.refusal) return { history: messages };
  return { history: messages.slice(0, -1), begun: textOf(last.content) };
}

/** A client gets no events, so each answer says in words what its prompt left out. */
function leftOut(window: ContextWindow, messages: readonly Message[]): string[] {
  return window
    .changes(messages)
    .map((change) =>
      change.type === 'overflow'
        ? `To fit the context, the prompt leaves out the oldest ${messages.length - window.kept(messages).length} messages.`
        : `To fit the context, the prompt has ${change.shown} of the ${change.total} characters of the result of ` +
          `"${change.name}" (call ${change.id}).`,
    );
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
