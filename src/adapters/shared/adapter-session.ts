import { checkOptions } from '../../options.js';
import { ModelHolder } from '../../run/chat/model-holder.js';
import type { Model, ModelOrLoader } from '../../run/model.js';
import { ContextWindow } from '../../run/overflow/context-window.js';
import { stringify } from '../../template/conversation.js';
import type { Message } from '../../template/messages.js';
import { ADAPTER_RULES, type AdapterOptions } from './adapter-options.js';

/** What an adapter keeps from one request to the next. */
export class AdapterSession {
  readonly holder: ModelHolder<Model>;
  readonly defaults: AdapterOptions;
  #last?: { model: Model; messages: readonly Message[]; window: ContextWindow };

  constructor(model: ModelOrLoader, defaults: AdapterOptions | undefined) {
    this.defaults = checkOptions(defaults, ADAPTER_RULES);
    this.holder = new ModelHolder(model);
  }

  /**
   * Gives a request its messages and its context window. A client sends its whole history each time, as new objects.
   * The window knows messages by identity, so those that equal the last request's are replaced by the earlier objects.
   * The prompt is then cut at the same places, and the engine's cache still holds.
   */
  open(model: Model, given: readonly Message[]): { messages: readonly Message[]; window: ContextWindow } {
    const last = this.#last?.model === model ? this.#last : undefined;
    const earlier = last?.messages ?? [];
    const differs = given.findIndex((message, index) => stringify(message) !== stringify(earlier[index]));
    const shared = differs < 0 ? given.length : differs;
    const messages = [...earlier.slice(0, shared), ...given.slice(shared)];
    this.#last = { model, messages, window: last?.window.copy() ?? new ContextWindow(model.info.contextSize) };
    return this.#last;
  }
}
