import type { EngineTurn } from '../../run/engine.js';
import { buildWithinContext } from '../../run/overflow/build-within-context.js';
import type { ContextWindow } from '../../run/overflow/context-window.js';
import type { TokenMeter } from '../../run/overflow/result-text.js';
import { roomForReply } from '../../run/prompt/prompt-ingredients.js';
import type { Message } from '../../template/messages.js';
import type { AdapterOptions } from './adapter-options.js';

interface HistoryToFit extends TokenMeter, Pick<AdapterOptions, 'overflow' | 'maxTokens'> {
  readonly messages: readonly Message[];
  readonly window: ContextWindow;
}

/** A request's history, of which the prompt gets as much as the context holds. */
export class FittedHistory {
  readonly #request: HistoryToFit;

  constructor(request: HistoryToFit) {
    this.#request = request;
  }

  /** The messages as the prompt has them. */
  get shown(): readonly Message[] {
    const { messages, window, overflow } = this.#request;
    return overflow === 'fail' ? messages : window.kept(messages);
  }

  /** A client gets no events, so each answer says in words what its prompt left out. */
  get warnings(): string[] {
    const { messages, window, overflow } = this.#request;
    return (overflow === 'fail' ? [] : window.changes(messages)).map((change) =>
      change.type === 'overflow'
        ? `To fit the context, the prompt leaves out the oldest ${messages.length - this.shown.length} messages.`
        : `To fit the context, the prompt has ${change.shown} of the ${change.total} characters of the result of ` +
          `"${change.name}" (call ${change.id}).`,
    );
  }

  async fit<Turn extends EngineTurn>(build: (messages: readonly Message[]) => Turn): Promise<Turn> {
    const { messages, window, overflow, maxTokens, engine, signal } = this.#request;
    const maker = { engine, signal, build };
    if (overflow === 'fail') return buildWithinContext(messages, maker);
    const room = roomForReply(engine.contextSize, maxTokens);
    return (await window.fit({ ...maker, system: [], messages, room, neededRoom: 0 })).turn;
  }
}
