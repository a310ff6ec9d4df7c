import { afterEach, beforeEach, vi } from 'vitest';
import { scriptedModel } from '../../adapters/test/index.js';
import { fields } from '../fields.js';

/** Makes it ten in the morning of Wednesday, 10 March 2027, for a file's tests. */
export function onWednesday() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: new Date(2027, 2, 10, 10) }));
  afterEach(() => void vi.useRealTimers());
}

export const calling = (name, input) => ({ calls: [{ name, input }] });

/** A chat with one tool, `act`, whose handler's inputs are kept in `ran`. */
export function chatWith(members, script, { tool, tools: others, ...options } = {}) {
  const ran = [];
  const execute = (input) => {
    ran.push(input);
    return 'ok';
  };
  const tools = { act: { input: fields(members), execute, reply: () => 'Done.', ...tool }, ...others };
  const model = scriptedModel(script);
  const reload = (chat) => model.chat({ tools, ...options, messages: JSON.parse(JSON.stringify(chat.messages)) });
  return { chat: model.chat({ tools, ...options }), ran, model, reload };
}

/** What one field comes to if the model writes `words` for it: its value, or `{ asks }` with the choices, or an error. */
export async function outcomeOf(member, text, words = text, options = {}) {
  const { chat, ran } = chatWith({ value: member }, [calling('act', { value: words })], options);
  const { error } = await chat.send(text).result;
  return error ?? (chat.pending ? { asks: chat.pending.question.choices ?? [] } : ran[0].value);
}
