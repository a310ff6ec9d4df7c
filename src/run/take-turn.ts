import { ToolmaskError } from '../errors.js';
import { pickOptions } from '../options.js';
import { compilePlan } from '../plan/plan.js';
import type { Outcome } from '../plan/reader.js';
import type { Tools } from '../plan/tool.js';
import type { Turn } from '../plan/turn.js';
import type { AssistantMessage, Message } from '../template/messages.js';
import type { ContextWindow } from './context-window.js';
import type { Call, RunEvent, RunResult } from './events.js';
import { generate } from './generate.js';
import type { History } from './history.js';
import type { Host } from './host.js';
import { GENERATE_RULES, type SendOptions } from './options.js';
import { lengthError, readTurn } from './read-turn.js';
import { refine } from './refine.js';
import { Retries } from './retries.js';
import { readSystem, readTools, type Settings } from './settings.js';
import { stopError, throwIfStopped, unlessStopped } from './stopping.js';
import { addUsage } from './usage.js';

/** All that one run works with. */
export interface RunContext {
  readonly host: Host;
  readonly settings: Settings;
  readonly history: History;
  readonly window: ContextWindow;
  readonly options: SendOptions;
  readonly signal: AbortSignal;
  /** The result so far, which a run gives however it ends. */
  readonly progress: Pick<RunResult, 'text' | 'calls' | 'usage'>;
  emit(event: RunEvent): void;
}

type Reply =
  | { type: 'answer' | 'refusal'; message: AssistantMessage }
  | { type: 'calls'; message: AssistantMessage; calls: Call[]; tools: Tools };

/** The share of the context that is kept free for a reply, unless `maxTokens` is less. */
const REPLY_SHARE = 1 / 4;

/** Generates until the model writes a whole, valid turn. Nothing is run, and the history is left alone. */
export async function takeTurn(run: RunContext, toolChoice: SendOptions['toolChoice']): Promise<Reply> {
  const undoCuts = run.window.checkpoint(run.history.messages);
  try {
    return await attemptTurn(run, toolChoice);
  } catch (thrown) {
    // What was dropped for a reply that never fitted is not lost to later runs.
    const dropped = thrown instanceof ToolmaskError && thrown.code === 'context-overflow' ? undoCuts() : undefined;
    if (dropped !== undefined) run.emit({ type: 'overflow', dropped });
    throw thrown;
  }
}

async function attemptTurn(run: RunContext, toolChoice: SendOptions['toolChoice']): Promise<Reply> {
  const { host, settings, options, signal, progress, emit } = run;
  const { engine, template } = host;
  const { maxCalls, maxTokens, thinking } = options;

  throwIfStopped(signal);
  const system = await readSystem(settings, signal);
  const tools = await readTools(settings, signal);
  const plan = compilePlan({ template, tools, format: settings.format, refusals: settings.refusals });
  const { messages } = run.history;
  const retries = new Retries(options.maxRetries);
  const build = (kept: readonly Message[]) =>
    plan.createTurn({ messages: [...system, ...kept, ...retries.feedback], toolChoice, maxCalls, thinking });
  const mayDrop = settings.overflow !== 'fail';
  let neededRoom = 0;

  for (;;) {
    const turn = mayDrop ? await fitTurn(run, messages, neededRoom, build) : build(messages);
    throwIfStopped(signal);
    const generation = generate(engine, turn, { ...pickOptions(options, GENERATE_RULES), signal });
    progress.text = '';
    const { outcome, finish, usage } = await readTurn(generation, turn.createReader(), (event) => {
      if (event.type === 'text') progress.text += event.text;
      emit(event as RunEvent);
    });
    addUsage(progress.usage, usage);
    if (finish === 'aborted') throw stopError(signal.reason);

    let error: ToolmaskError;
    if (finish === 'length') {
      error = lengthError(usage, engine.contextSize, maxTokens);
      // A reply that is longer than its prompt has little to gain from a shorter one, and is most often a loop.
      const roomToGain = mayDrop && run.window.canDropMore(messages) && usage.generatedTokens < usage.promptTokens;
      if (error.code !== 'context-overflow' || !roomToGain || !retries.take()) throw error;
      neededRoom = 2 * usage.generatedTokens;
    } else if (outcome.type === 'invalid') {
      error = outcome.error;
      retries.rejectReply(error);
    } else {
      progress.text = outcome.text;
      const message = assistantMessage(outcome);
      if (outcome.type !== 'calls') return { type: outcome.type, message };
      const refined = await unlessStopped(signal, refineCalls(outcome.calls, tools));
      if (Array.isArray(refined)) return { type: 'calls', message, calls: refined, tools };
      error = refined.error;
      retries.rejectCall(error, message, refined.id);
    }
    progress.text = '';
    emit({ type: 'retry', error });
  }
}

async function fitTurn(
  { host, window, options, signal, emit }: RunContext,
  messages: readonly Message[],
  neededRoom: number,
  build: (kept: readonly Message[]) => Turn,
): Promise<Turn> {
  const count = (turn: Turn) => unlessStopped(signal, host.engine.countTokens(turn));
  const room = Math.min(options.maxTokens ?? Infinity, Math.ceil(host.engine.contextSize * REPLY_SHARE));
  const { turn, dropped } = await window.fit({ messages, room, neededRoom, build, count });
  if (dropped) emit({ type: 'overflow', dropped });
  return turn;
}

async function refineCalls(
  calls: readonly Call[],
  tools: Tools,
): Promise<Call[] | { id: string; error: ToolmaskError }> {
  const refined: Call[] = [];
  for (const { id, name, input } of calls) {
    const result = await refine(tools[name].input, input, name);
    if (result.error) return { id, error: result.error };
    refined.push({ id, name, input: result.value });
  }
  return refined;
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
