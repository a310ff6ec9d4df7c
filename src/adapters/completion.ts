import { ToolmaskError } from '../errors.js';
import { checkOptions, pickOptions } from '../options.js';
import { createObjectTurn, type ObjectEvent, type ObjectOutcome } from '../plan/object-turn.js';
import { compilePlan } from '../plan/plan.js';
import type { Outcome, ReaderEvent } from '../plan/reader.js';
import type { Tools } from '../plan/tool.js';
import type { Usage } from '../run/engine.js';
import { checkMessages, withAllResults } from '../run/history.js';
import type { Model } from '../run/model.js';
import { GENERATE_RULES, SEND_RULES, type SendOptions } from '../run/options.js';
import { readTurn } from '../run/read-turn.js';
import { Retries } from '../run/retries.js';
import { stopError } from '../run/stopping.js';
import { type Stream, startStream } from '../run/stream.js';
import { addUsage, noUsage } from '../run/usage.js';
import type { JsonSchema } from '../schema/input.js';
import type { Message } from '../template/messages.js';

/** The options of an adapter: defaults for what a request does not set. */
export type AdapterOptions = Pick<
  SendOptions,
  'maxTokens' | 'temperature' | 'seed' | 'thinking' | 'maxRetries' | 'constrain'
>;

export interface CompletionRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description?: string; input?: JsonSchema }[];
  /** The answer is JSON that fits this. */
  readonly schema?: JsonSchema;
  readonly options: SendOptions;
}

export interface Delta {
  readonly type: 'text' | 'reasoning';
  readonly text: string;
}

export interface Completion {
  readonly finish: 'stop' | 'length' | 'tool-calls';
  readonly text: string;
  readonly reasoning: string;
  /** Whole and valid. A turn that was cut off has none. */
  readonly calls: readonly { id: string; name: string; arguments: string }[];
  readonly usage: Usage;
}

const THINKING_BUDGETS: Readonly<Record<string, number>> = { minimal: 64, low: 256, medium: 1024 };

/** `thinking` for a reasoning effort, as OpenAI and the AI SDK name them. */
export function thinkingFor(effort: string | null | undefined): SendOptions['thinking'] {
  if (!effort || effort === 'provider-default') return undefined;
  return Object.hasOwn(THINKING_BUDGETS, effort) ? { budget: THINKING_BUDGETS[effort] } : effort !== 'none';
}

function toolsByName(list: CompletionRequest['tools']): Tools {
  const twice = list.find(({ name }, index) => list.findIndex((other) => other.name === name) < index);
  if (twice) throw new ToolmaskError('invalid-tool', `Two tools are named "${twice.name}".`, { tool: twice.name });
  return Object.fromEntries(list.map(({ name, ...tool }) => [name, tool]));
}

/** One turn, for a client that keeps the history and runs the tools itself. An abort rejects. */
export function complete(
  model: Model,
  request: CompletionRequest,
  defaults: AdapterOptions,
): Stream<Delta, Completion> {
  return startStream(async (emit) => {
    const { template } = model;
    const { schema } = request;
    const options = {
      ...checkOptions<SendOptions>(defaults, SEND_RULES),
      ...checkOptions(request.options, SEND_RULES),
    };
    const { toolChoice, maxCalls, thinking } = options;
    const history = withAllResults(checkMessages(request.messages));
    const plan = compilePlan({ template, tools: toolsByName(request.tools) });
    const retries = new Retries(options.maxRetries);
    const said = { text: '', reasoning: '', usage: noUsage() };
    // No mask offers both calls and a schema, so a model that has tools first says whether it wants one.
    let objectIsDue = schema !== undefined && (request.tools.length === 0 || toolChoice === 'none');

    for (;;) {
      const messages = [...history, ...retries.feedback];
      const turn =
        schema !== undefined && objectIsDue
          ? createObjectTurn({ template, schema, messages, thinking })
          : plan.createTurn({ messages, toolChoice, maxCalls, thinking });
      const hidesText = schema !== undefined && !objectIsDue;
      const { outcome, finish, usage } = await readTurn<ReaderEvent | ObjectEvent, Outcome | ObjectOutcome>(
        model.generate(turn, pickOptions(options, GENERATE_RULES)),
        turn.createReader(),
        (event) => {
          if (event.type !== 'reasoning' && (event.type !== 'text' || hidesText)) return;
          said[event.type] += event.text;
          emit({ type: event.type, text: event.text });
        },
      );
      addUsage(said.usage, usage);

      if (finish === 'aborted') throw stopError(options.signal?.reason);
      if (hidesText && outcome.type === 'answer') {
        objectIsDue = true;
        continue;
      }
      if (finish === 'length') return { ...said, finish, calls: [] };
      if (outcome.type === 'calls') return { ...said, finish: 'tool-calls', calls: outcome.calls };
      if (outcome.type !== 'invalid') return { ...said, finish: 'stop', calls: [] };
      // Neither protocol can take text back.
      if (said.text) throw outcome.error;
      retries.rejectReply(outcome.error);
    }
  });
}

/** A web stream of `items`, whose cancellation aborts the work behind them. */
export function toReadable<T>(items: AsyncIterable<T>, cancellation: AbortController): ReadableStream<T> {
  const iterator = items[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(stream) {
      const next = await iterator.next();
      if (next.done) stream.close();
      else stream.enqueue(next.value);
    },
    cancel: (reason) => cancellation.abort(reason),
  });
}
