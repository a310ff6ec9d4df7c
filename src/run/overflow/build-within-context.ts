/**
 * Rendering and tokenising take time that grows with the text, and for some templates with the square of the number of
 * messages. So a conversation that looks too long for the context is not rendered whole. Only its start is, and if that
 * alone overflows, so does the whole. The two estimates below decide how much to try, and never the answer.
 */

import { ToolmaskError } from '../../errors.js';
import { stringify } from '../../template/conversation.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { EngineTurn } from '../engine.js';
import { type TokenMeter, wordsOf } from './result-text.js';

/** This is somewhat more than prose takes, so that the first sample of a long text overflows. */
const CHARACTERS_PER_TOKEN = 5;
/** What a template's markers add to a message, in characters of prose. */
const MESSAGE_OVERHEAD = 32;

/** How one request's prompt is made from messages, and measured. */
export interface PromptMaker<Turn> extends TokenMeter {
  build(messages: readonly Message[]): Turn;
}

/** The turn for these messages, or undefined if their start alone overflows. The cost follows the context's size. */
export async function buildUnlessOversized<Turn extends EngineTurn>(
  messages: readonly Message[],
  { engine, signal, build }: PromptMaker<Turn>,
): Promise<Turn | undefined> {
  for (let length = engine.contextSize * CHARACTERS_PER_TOKEN; ; length *= 2) {
    const sample = startOf(messages, length);
    if (!sample) return build(messages);
    let turn: Turn;
    try {
      // Some templates refuse a conversation that has no user's message, or ends in the assistant's.
      turn = build([...sample, { role: 'user', content: '' }]);
    } catch {
      // The sample may end where no conversation can. A real fault shows again when the whole is built.
      continue;
    }
    if ((await unlessStopped(signal, engine.countTokens(turn))) > engine.contextSize) return undefined;
  }
}

/** The turn for these messages. If they are far too long, it throws `context-overflow` without reading them all. */
export async function buildWithinContext<Turn extends EngineTurn>(
  messages: readonly Message[],
  maker: PromptMaker<Turn>,
): Promise<Turn> {
  const turn = await buildUnlessOversized(messages, maker);
  if (turn) return turn;
  const characters = messages.reduce((sum, { content }) => sum + lengthOf(content), 0);
  throw new ToolmaskError(
    'context-overflow',
    `The prompt has over ${characters} characters, and the context holds only ${maker.engine.contextSize} tokens. ` +
      'Shorten its messages or tool results, or load the model with a larger `contextSize`.',
  );
}

/** The first `length` characters of a conversation, or undefined if it is no longer than that. */
function startOf(messages: readonly Message[], length: number): Message[] | undefined {
  const sample: Message[] = [];
  let left = length;
  for (const message of messages) {
    if (left <= 0) return sample;
    // Many templates print reasoning only until the next user message, so a sample would hold more than the whole.
    const { reasoning_content: _, ...kept } = message as AssistantMessage;
    const size = lengthOf(kept.content);
    if (size > left) return [...sample, { ...kept, content: wordsOf(kept.content).slice(0, left) }];
    sample.push(kept);
    left -= size + MESSAGE_OVERHEAD + (kept.tool_calls ? stringify(kept.tool_calls).length : 0);
  }
  return undefined;
}

const lengthOf = (content: unknown) => wordsOf(content).length;
