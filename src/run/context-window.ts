import type { Message } from '../template/messages.js';
import type { EngineTurn } from './engine.js';
import { buildUnlessOversized, buildWithinContext, type PromptMaker } from './oversize.js';
import { unlessStopped } from './stopping.js';

interface FitRequest<Turn> extends PromptMaker<Turn> {
  /** The system text, which is never dropped. */
  readonly system: readonly Message[];
  readonly messages: readonly Message[];
  /** The tokens to leave free for the reply, up to half of those that dropping every old exchange would leave. */
  readonly room: number;
  /** The tokens to leave free even at the cost of every old exchange, since the reply is known to be long. */
  readonly neededRoom: number;
}

/** The search for a cut stops once it can gain no more than this share of the exchanges that it keeps. */
const CUT_PRECISION = 1 / 8;

/**
 * Decides how much of a history the prompt leaves out. It cuts only before a user message, so never between a call and
 * its result, and keeps system messages. Each cut invalidates the engine's cache, so a cut frees half of the space
 * that old exchanges can take, and then stays where it is until the prompt outgrows the context again.
 */
export class ContextWindow {
  readonly #size: number;
  #cut?: { index: number; firstKept: Message };

  constructor(size: number) {
    this.#size = size;
  }

  /** A window with the same cut, which can be fitted without moving this one's. */
  copy(): ContextWindow {
    const copy = new ContextWindow(this.#size);
    copy.#cut = this.#cut;
    return copy;
  }

  /** The messages that a prompt holds, if it is cut there. */
  kept(messages: readonly Message[], cut = this.#currentCut(messages)): Message[] {
    return messages.filter(({ role }, index) => index >= cut || role === 'system' || role === 'developer');
  }

  canDropMore(messages: readonly Message[]): boolean {
    return this.#laterCuts(messages).length > 0;
  }

  /** Returns a function that puts the cut back where it is now, and gives its index if that moved it. */
  checkpoint(messages: readonly Message[]): () => number | undefined {
    const cut = this.#cut;
    return () => {
      if (this.#cut === cut) return undefined;
      this.#cut = cut;
      return this.#currentCut(messages);
    };
  }

  /** `dropped` is set if the cut moved. A turn that cannot fit is refused here, or given at its smallest to the engine. */
  async fit<Turn extends EngineTurn>(request: FitRequest<Turn>): Promise<{ turn: Turn; dropped?: number }> {
    const { system, messages, room, neededRoom, engine, signal } = request;
    const keptFrom = (cut: number) => [...system, ...this.kept(messages, cut)];
    const count = async (turn?: Turn) => (turn ? unlessStopped(signal, engine.countTokens(turn)) : Infinity);

    const uncut = keptFrom(this.#currentCut(messages));
    const cuts = this.#laterCuts(messages);
    if (cuts.length === 0) return { turn: await buildWithinContext(uncut, request) };
    const current = await buildUnlessOversized(uncut, request);
    const free = this.#size - (await count(current));
    if (current && free >= Math.max(room, neededRoom)) return { turn: current };

    let high = cuts.length - 1;
    let turn = await buildWithinContext(keptFrom(cuts[high]), request);
    const least = await count(turn);
    if (least >= this.#size) return { turn };

    const reserved = Math.max(Math.min(room, (this.#size - least) / 2), neededRoom);
    if (current && free >= reserved) return { turn: current };

    // The search works back from the newest exchange, at most doubling what it keeps, so a long past costs nothing.
    const target = (least + this.#size - reserved) / 2;
    for (let low = 0; high - low > (cuts.length - high) * CUT_PRECISION; ) {
      const middle = Math.max((low + high) >> 1, 2 * high - cuts.length);
      const candidate = await buildUnlessOversized(keptFrom(cuts[middle]), request);
      if (!candidate || (await count(candidate)) > target) low = middle + 1;
      else [high, turn] = [middle, candidate];
    }
    this.#cut = { index: cuts[high], firstKept: messages[cuts[high]] };
    return { turn, dropped: cuts[high] };
  }

  /** A history that was edited at or before the cut starts whole again. */
  #currentCut(messages: readonly Message[]): number {
    const cut = this.#cut;
    return cut && messages[cut.index] === cut.firstKept ? cut.index : 0;
  }

  #laterCuts(messages: readonly Message[]): number[] {
    const firstUser = messages.findIndex(({ role }) => role === 'user');
    const current = Math.max(this.#currentCut(messages), firstUser);
    return messages.flatMap(({ role }, index) => (role === 'user' && index > current ? [index] : []));
  }
}
