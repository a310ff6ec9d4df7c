// What the user can do about a call that waits. A press that settles which tool a message needed is also learnt from.
import { createChat, tool } from 'toolmask';
import { runningModel } from '../models/active-model.js';
import type { WaitingCall } from '../tasks/questions.js';
import { chat, start } from './conversation.js';
import { teach } from './corrections.js';

const ANSWERS = {
  yes: tool({
    description: 'The user agrees.',
    examples: ['yes', 'yes please', 'ok', 'sure, go ahead', 'do it', 'ja', 'sí', 'oui'],
  }),
  no: tool({
    description: 'The user refuses.',
    examples: ['no', 'no thanks', 'keep it', "don't", 'cancel', 'nein', 'non'],
  }),
};
const OTHER_REQUESTS = ['add milk to the list', 'no, the other task', 'delete the laundry instead', 'tick it off'];

/** A typed answer can delete a task, so it must be plain. */
const SURE = 0.9;

const lastRequest = () => chat.messages.findLastIndex(({ role }) => role === 'user');

export async function decide(call: WaitingCall, agrees: boolean): Promise<void> {
  // Only the first call after a message has alternatives, and only that one says what the message was for.
  if (agrees && call.alternatives && (call.confidence ?? 1) < SURE)
    void teach(String(chat.messages[lastRequest()].content), call.name);
  await start((options) => (agrees ? chat.approve(call.id, options) : chat.deny(call.id, undefined, options)));
}

/** Takes the last request again, with the tool that the user has chosen for it. */
export async function redirect(name: WaitingCall['name'] | null): Promise<void> {
  const at = lastRequest();
  const text = String(chat.messages[at].content);
  void teach(text, name);
  chat.messages = chat.messages.slice(0, at);
  await start((options) => chat.send(text, { ...options, toolChoice: name ? { name } : 'none' }));
}

/** Whether a typed message says yes or no. A chat of its own tells that by examples, as the assistant tells its tools. */
export async function readAnswer(text: string): Promise<boolean | undefined> {
  const reader = createChat(runningModel, {
    tools: ANSWERS,
    noToolExamples: OTHER_REQUESTS,
    thinking: false,
    maxCalls: 1,
  });
  const [call] = (await reader.send(text, { maxTokens: 32 }).result).calls;
  return call && call.confidence >= SURE ? call.name === 'yes' : undefined;
}
