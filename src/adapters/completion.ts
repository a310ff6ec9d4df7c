// One answer for a client that keeps the history and runs the tools itself, as the AI SDK and OpenAI's client do.
//
// No mask offers both calls and an output schema. So a request that has both takes up to two turns: in the first the
// model may call a tool, and any text that it writes is not sent; if it makes no call, the second writes the object.
// `maxTokens` is one budget for both turns and all their retries.
import { ToolmaskError } from '../errors.js';
import { checkOptions } from '../options.js';
import { createObjectTurn } from '../plan/object-turn.js';
import { compilePlan } from '../plan/plan.js';
import type { Tools } from '../plan/tool.js';
import { checkMessages, withAllResults } from '../run/history.js';
import type { Model } from '../run/model.js';
import { SEND_RULES, type SendOptions } from '../run/options.js';
import { type Stream, startStream } from '../run/stream.js';
import type { JsonSchema } from '../schema/input.js';
import { isObject } from '../schema/json.js';
import type { Message } from '../template/messages.js';
import type { AdapterOptions } from './adapter-options.js';
import { Answer, type Completion, type Delta } from './answer.js';

export interface CompletionRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description?: string; input?: JsonSchema }[];
  /** The answer is JSON that fits this schema. The model is told its name and description too. */
  readonly output?: { readonly schema: JsonSchema; readonly name?: string; readonly description?: string };
  readonly options: SendOptions;
  /** Whether the client gets the deltas as they come, after which they cannot be taken back. */
  readonly stream: boolean;
}

/** An abort rejects. */
export function complete(
  model: Model,
  request: CompletionRequest,
  defaults: AdapterOptions,
): Stream<Delta, Completion> {
  return startStream(async (emit) => {
    const { template } = model;
    const { output, stream } = request;
    const options = { ...defaults, ...checkOptions(request.options, SEND_RULES) };
    const { toolChoice, maxCalls, thinking } = options;
    const history = withAllResults(checkMessages(request.messages));
    const plan = compilePlan({ template, tools: toolsByName(request.tools) });
    const answer = new Answer(model, history, options, stream ? emit : undefined);
    const chatTurn = (messages: readonly Message[]) => plan.createTurn({ messages, toolChoice, maxCalls, thinking });

    if (!output) return answer.with(await answer.takeTurn(chatTurn, { sendsText: true }));

    const schema = described(output);
    // A call that is demanded with no tool to make it goes to the plan too, which refuses it.
    const mayCall = (toolChoice ?? 'auto') === 'auto' ? request.tools.length > 0 : toolChoice !== 'none';
    const objectTurn = (messages: readonly Message[]) => createObjectTurn({ template, schema, messages, thinking });
    const called = mayCall ? await answer.takeTurn(chatTurn, { sendsText: false }) : undefined;
    return answer.with(called ?? (await answer.takeTurn(objectTurn, { sendsText: true })));
  });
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
