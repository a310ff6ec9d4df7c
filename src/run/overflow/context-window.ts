/**
 * Fits a history that has outgrown the context into a prompt. The history itself is never changed. The prompt leaves
 * out two things: the exchanges before a point that is called the cut, and the greater part of any result or finished
 * call that is too long (see long-results.ts). The cut is always just before a user's message, so it never parts a call from its result,
 * and system messages stay wherever they are.
 *
 * The engine's cache holds only for a prompt that starts as the last one did, so each change makes the model read the
 * whole conversation again. A cut therefore frees half of the space that old exchanges can take, and then stays where
 * it is until the prompt outgrows the context again. A shortened result stays as it is for the same reason.
 */
import type { AssistantMessage, Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { EngineTurn } from '../engine.js';
import type { OverflowEvent } from '../events.js';
import { buildUnlessOversized, buildWithinContext, type PromptMaker } from './build-within-context.js';
import { hasFitRecord, readFit, writeFit } from './fit-record.js';
import { asShown, type Shortened, shortenResults } from './long-results.js';
import { longText } from './long-texts.js';
import { isResult, toolNameOf } from './result-text.js';

interface FitRequest<Turn> extends PromptMaker<Turn> {
  /** The system text, which is never dropped. */
  readonly system: readonly Message[];
  readonly messages: readonly Message[];
  /** The tokens to leave free for the reply, up to half of those that dropping every old exchange would leave. */
  readonly room: number;
  /** The tokens to leave free even at the cost of every old exchange, since the reply is known to be long. */
  readonly neededRoom: number;
}

/** A turn and its size. A prompt that is far too long is not built, so it has no turn and its size is Infinity. */
interface Measured<Turn> {
  readonly turn?: Turn;
  readonly tokens: number;
}

const keptFrom = (messages: readonly Message[], cut: number): Message[] =>
  messages.filter(({ role }, index) => index >= cut || role === 'system' || role === 'developer');

/** The search for a cut stops once it can gain no more than this share of the exchanges that it keeps. */
const CUT_PRECISION = 1 / 8;

/** Remembers what one conversation's prompt leaves out, and decides when it must leave out more. */
export class ContextWindow {
  readonly #size: number;
  #cut?: { index: number; firstKept: Message };
  #shortened: Shortened = new Map();
  /** The history's latest turn that has a record of its fit. */
  #recorder?: Message;
  /** The changes that events have reported, as JSON. */
  #told: readonly string[] = [];

  constructor(size: number) {
    this.#size = size;
  }

  /** A window with the same cut, which can be fitted without moving this one's. */
  copy(): ContextWindow {
    const copy = new ContextWindow(this.#size);
    copy.#cut = this.#cut;
    copy.#shortened = this.#shortened;
    copy.#recorder = this.#recorder;
    return copy;
  }

  /** The messages as the prompt has them: from the cut on, and with long results shortened. */
  kept(messages: readonly Message[], cut = this.#currentCut(messages)): Message[] {
    return keptFrom(asShown(messages, this.#shortened), cut);
  }

  /** Whether the prompt could be made any shorter. */
  canDropMore(messages: readonly Message[]): boolean {
    const shortenable = this.kept(messages).reduce((sum, each) => sum + longText(each).length, 0);
    return shortenable > this.#size / 4 || this.#laterCuts(messages).length > 0;
  }

  /** Returns a function that puts the cut back where it is now, and gives its index if that moved it. */
  checkpoint(messages: readonly Message[]): () => number | undefined {
    this.#follow(messages);
    const [cut, told] = [this.#cut, this.#told];
    return () => {
      if (this.#cut === cut) return undefined;
      [this.#cut, this.#told] = [cut, told];
      return this.#currentCut(messages);
    };
  }

  /**
   * Builds the turn for a history, and leaves out more of that if it must. `events` says what has changed. A prompt
   * that cannot be made to fit either throws here or is given at its smallest, for the engine to refuse.
   */
  async fit<Turn extends EngineTurn>(request: FitRequest<Turn>): Promise<{ turn: Turn; events: OverflowEvent[] }> {
    const turn = await this.#fit(request);
    const [changes, told] = [this.changes(request.messages), this.#told];
    this.#told = changes.map((change) => JSON.stringify(change));
    return { turn, events: changes.filter((_, index) => !told.includes(this.#told[index])) };
  }

  /** The turn that is to follow these messages, with a record of the fit unless they have that one already. */
  recordOn(turn: AssistantMessage, messages: readonly Message[]): AssistantMessage {
    const write = (window: ContextWindow) =>
      writeFit(messages, { cut: window.#currentCut(messages), shortened: window.#shortened }, this.#size);
    const fitted = write(this);
    return JSON.stringify(fitted) === JSON.stringify(write(new ContextWindow(this.#size))) ? turn : { ...turn, fitted };
  }

  async #fit<Turn extends EngineTurn>(request: FitRequest<Turn>): Promise<Turn> {
    const { system, messages, room, neededRoom, engine, signal } = request;
    const start = this.#currentCut(messages);
    let cuts = this.#laterCuts(messages);
    const hasResults = messages.slice(start).some(isResult);
    const uncut = [...system, ...this.kept(messages)];
    if (cuts.length === 0 && !hasResults) return buildWithinContext(uncut, request);

    const measure = async (shown: readonly Message[], cut: number): Promise<Measured<Turn>> => {
      const turn = await buildUnlessOversized([...system, ...keptFrom(shown, cut)], request);
      return { turn, tokens: turn ? await unlessStopped(signal, engine.countTokens(turn)) : Infinity };
    };
    const reserve = (least: number) => Math.max(Math.min(room, (this.#size - least) / 2), neededRoom);
    let shown = asShown(messages, this.#shortened);
    let current = await measure(shown, start);
    if (current.turn && this.#size - current.tokens >= Math.max(room, neededRoom)) return current.turn;

    const isAsBefore = (others: readonly Message[]) => others.every((message, index) => message === shown[index]);
    const count = async (others: readonly Message[], cut: number) =>
      (cut === start && isAsBefore(others) ? current : await measure(others, cut)).tokens;
    const plan =
      hasResults &&
      (await shortenResults({ ...request, shortened: this.#shortened, starts: [start, ...cuts], reserve, count }));
    if (plan) {
      this.#shortened = plan.shortened;
      const after = asShown(messages, this.#shortened);
      if (!isAsBefore(after)) [shown, current] = [after, await measure(after, start)];
      cuts = cuts.filter((cut) => cut <= plan.recent);
    }

    const chosen = await this.#chooseCut(current, cuts, (cut) => measure(shown, cut), reserve);
    // A prompt that is far too long was never built, and building it here throws the error for that.
    const turn =
      chosen.turn ?? (await buildWithinContext([...system, ...keptFrom(shown, cuts.at(-1) ?? start)], request));
    const { cut } = chosen;
    if (cut) this.#cut = { index: cut, firstKept: messages[cut] };
    return turn;
  }

  /** All that the prompt leaves out of this history. */
  changes(messages: readonly Message[]): OverflowEvent[] {
    const cut = this.#currentCut(messages);
    const shortenings = messages.flatMap((whole, index): OverflowEvent[] => {
      const short = index >= cut && this.#shortened.get(whole);
      if (!short) return [];
      const id = isResult(whole) ? whole.tool_call_id : ((whole as AssistantMessage).tool_calls?.[0].id ?? '');
      const [shown, total] = [short.shown, whole].map((message) => longText(message).length);
      return [{ type: 'shortened', id, name: toolNameOf(id, messages.slice(0, index + 1)), index, shown, total }];
    });
    return cut > 0 ? [{ type: 'overflow', dropped: cut }, ...shortenings] : shortenings;
  }

  /** Chooses among the possible cuts. The result has a `cut` only if the cut is to move. */
  async #chooseCut<Turn>(
    current: Measured<Turn>,
    cuts: readonly number[],
    measure: (cut: number) => Promise<Measured<Turn>>,
    reserve: (least: number) => number,
  ): Promise<{ turn?: Turn; cut?: number }> {
    if (cuts.length === 0) return current;
    let high = cuts.length - 1;
    let { turn, tokens: least } = await measure(cuts[high]);
    if (least >= this.#size) return { turn };
    const reserved = reserve(least);
    if (this.#size - current.tokens >= reserved) return current;

    // The search works back from the newest exchange, at most doubling what it keeps, so a long past costs nothing.
    const target = (least + this.#size - reserved) / 2;
    for (let low = 0; high - low > (cuts.length - high) * CUT_PRECISION; ) {
      const middle = Math.max((low + high) >> 1, 2 * high - cuts.length);
      const candidate = await measure(cuts[middle]);
      if (candidate.tokens > target) low = middle + 1;
      else [high, turn] = [middle, candidate.turn];
    }
    return { turn, cut: cuts[high] };
  }

  /** The index of the first message that is kept. If the app has edited the history up to there, the cut is void. */
  #currentCut(messages: readonly Message[]): number {
    this.#follow(messages);
    const cut = this.#cut;
    return cut && messages[cut.index] === cut.firstKept ? cut.index : 0;
  }

  /** Takes up the history's latest record if that is new to this window, as after a reload, or if the cut is void. */
  #follow(messages: readonly Message[]): void {
    const at = messages.findLastIndex(hasFitRecord);
    const isVoid = this.#cut && messages[this.#cut.index] !== this.#cut.firstKept;
    if (messages[at] === this.#recorder && !isVoid) return;
    this.#recorder = messages[at];
    const fit = this.#recorder && readFit(messages, at, this.#size);
    if (!fit) return;
    this.#cut = fit.cut > 0 ? { index: fit.cut, firstKept: messages[fit.cut] } : undefined;
    this.#shortened = fit.shortened;
  }

  /** The indexes to which the cut could move. */
  #laterCuts(messages: readonly Message[]): number[] {
    const firstUser = messages.findIndex(({ role }) => role === 'user');
    const current = Math.max(this.#currentCut(messages), firstUser);
    return messages.flatMap(({ role }, index) => (role === 'user' && index > current ? [index] : []));
  }
}
