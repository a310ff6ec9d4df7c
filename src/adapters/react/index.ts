import { useSyncExternalStore } from 'react';
import type { Tools } from '../../plan/tools/tool.js';
import type { Chat } from '../../run/chat/chat.js';
import type { ChatState } from '../../run/state/chat-state.js';

/**
 * Gives `chat.state`, and renders the component again whenever it changes. A chat must outlast renders, so make it
 * outside the component, or in `useState`.
 *
 * @example
 * const { messages, draft, status } = useChat(chat);
 */
export function useChat<T extends Tools>(chat: Chat<T>): ChatState<T> {
  const read = () => chat.state;
  return useSyncExternalStore(chat.subscribe, read, read);
}
