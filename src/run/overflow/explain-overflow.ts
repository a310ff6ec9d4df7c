/**
 * A `context-overflow` error gives the prompt's size, but an app's author needs to know what made it so large. This
 * file measures the usual causes, which are one long result and too many tools, and puts that at the start of the
 * message.
 */
import { ToolmaskError } from '../../errors.js';
import type { Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { EngineTurn } from '../engine.js';
import { gatherIngredients } from '../prompt/prompt-ingredients.js';
import type { PromptContext } from '../run-context.js';
import type { ContextWindow } from './context-window.js';
import { isResult, resultText, type TokenMeter, tokensOf, toolNameOf } from './result-text.js';

/**
 * The prompt fitted before the latest results came, so one of those is blamed even for this small a share of the
 * context.
 */
const NEW_RESULT_SHARE = 1 / 16;

const EMPTY_CHAT: readonly Message[] = [{ role: 'user', content: '' }];

interface OverflowingPrompt extends TokenMeter {
  readonly history: readonly Message[];
  /** Says what the prompt has of the history. Without one, it has all. */
  readonly window: ContextWindow | undefined;
  build(messages: readonly Message[], withTools: boolean): EngineTurn;
}

export const isOverflow = (thrown: unknown): thrown is ToolmaskError =>
  thrown instanceof ToolmaskError && thrown.code === 'context-overflow';

/** The overflow, with what caused it if that was the tools or one result. */
export async function withOverflowCause(overflow: ToolmaskError, prompt: OverflowingPrompt): Promise<ToolmaskError> {
  const { engine, signal, history, window, build } = prompt;
  const messages = window?.kept(history) ?? history;
  // A result that was shortened takes only the room that it was given, so it is no cause.
  const whole = new Set(history);
  const count = (withTools: boolean) => unlessStopped(signal, engine.countTokens(build(EMPTY_CHAT, withTools)));
  const blame = (cause: string, tool?: string) =>
    new ToolmaskError('context-overflow', `${cause} ${overflow.message}`, { tool });

  const toolTokens = (await count(true)) - (await count(false));
  const half = engine.contextSize / 2;
  const firstNew = messages.findLastIndex((message) => !isResult(message)) + 1;
  // First any result that takes half of the context is blamed, and then a new one that takes less.
  for (const [from, least] of [
    [0, half],
    [firstNew, toolTokens > half ? half : engine.contextSize * NEW_RESULT_SHARE],
  ]) {
    const lengths = messages.map((each, index) =>
      index >= from && isResult(each) && whole.has(each) ? resultText(each).length : 0,
    );
    const index = lengths.reduce((longest, length, at) => (length > lengths[longest] ? at : longest), 0);
    const result = messages[index];
    if (!lengths[index] || !isResult(result)) continue;
    const tokens = await tokensOf(resultText(result), prompt);
    if (tokens <= least) continue;
    const name = toolNameOf(result.tool_call_id, messages.slice(0, index));
    const advice = 'Have the tool return less, or give it a `toModelOutput`.';
    return blame(`The result of "${name}" (call ${result.tool_call_id}) takes about ${tokens} tokens. ${advice}`, name);
  }
  if (toolTokens <= half) return overflow;
  return blame(
    `The tools take ${toolTokens} tokens. Offer fewer at a time, with \`relevantTools\` from toolmask/select.`,
  );
}

/** Throws what a chat's turn threw, with the cause added if it is an overflow. */
export async function explainOverflow(thrown: unknown, context: PromptContext): Promise<never> {
  if (!isOverflow(thrown)) throw thrown;
  const { model, history, window, signal } = context;
  const { tools, build } = await gatherIngredients(context, undefined);
  throw await withOverflowCause(thrown, {
    engine: model.engine,
    signal,
    history: history.messages,
    window,
    build: (messages, withTools) => build(messages, withTools ? tools : {}),
  });
}
