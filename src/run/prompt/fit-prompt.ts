import type { Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { EngineTurn } from '../engine.js';
import type { OverflowEvent } from '../events.js';
import type { ChatImages } from '../history/chat-images.js';
import { buildWithinContext, type PromptMaker } from '../overflow/build-within-context.js';
import type { ContextWindow } from '../overflow/context-window.js';

/** The share of the context that is kept free for a reply, unless `maxTokens` is less. */
const REPLY_SHARE = 1 / 4;

export const roomForReply = (contextSize: number, maxTokens = Infinity): number =>
  Math.min(maxTokens, Math.ceil(contextSize * REPLY_SHARE));

/** A conversation, and the means to make a prompt of it. */
export interface PromptSource<Turn> extends PromptMaker<Turn> {
  readonly system?: readonly Message[];
  readonly messages: readonly Message[];
  /** Decides what a prompt that is too long leaves out. Without it, such a prompt fails. */
  readonly window?: ContextWindow;
  readonly images?: ChatImages;
}

/**
 * Builds the turn for a conversation, with `room` tokens free for the reply if old exchanges can give them up, and
 * `neededRoom` at any cost. `events` says what the prompt newly leaves out.
 */
export async function fitPrompt<Turn extends EngineTurn>(
  source: PromptSource<Turn>,
  room: number,
  neededRoom = 0,
): Promise<{ turn: Turn; events: OverflowEvent[] }> {
  const { engine, signal, system = [], messages, window, images } = source;
  const events: OverflowEvent[] = [];
  const choose = async (build: PromptMaker<Turn>['build']): Promise<Turn> => {
    if (!window) return buildWithinContext([...system, ...messages], { engine, signal, build });
    const fitted = await window.fit({ engine, signal, build, system, messages, room, neededRoom });
    events.push(...fitted.events);
    return fitted.turn;
  };
  const turn = await unlessStopped(
    signal,
    images ? images.settle(messages, source.build, choose) : choose(source.build),
  );
  return { turn, events };
}
