import type { Tools } from '../plan/tools/tool.js';
import { type Chat, startChat } from '../run/chat/chat.js';
import { ModelHolder } from '../run/chat/model-holder.js';
import type { ModelOrLoader } from '../run/model.js';
import type { ChatOptions } from '../run/options.js';
import { readImage } from './read-image.js';

/**
 * Starts a conversation as `model.chat` does, but takes a model that need not be there yet: a promise of one, or a
 * function that loads one. A function is called on first need, and again after the engine has died. The history and the
 * call that waits can be shown before then.
 *
 * @example
 * const chat = createChat((options) => loadModel('/models/granite.gguf', options), { tools });
 * chat.subscribe(({ messages, draft }) => render(messages, draft));
 */
export function createChat<T extends Tools = Tools>(model: ModelOrLoader, options?: ChatOptions<T>): Chat<T> {
  return startChat(new ModelHolder(model), options as ChatOptions, readImage) as unknown as Chat<T>;
}
