import { ScriptedEngine } from '../../adapters/test/scripted-engine.js';
import { createScriptedModel } from '../../adapters/test/scripted-model.js';

export const nextTask = () => new Promise((resolve) => setImmediate(resolve));

export const never = () => new Promise(() => {});

export const call = (name, input = {}) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;

/**
 * A model that gives the replies in turn. A reply is a string, a list of chunks, or a function of the prompt that gives
 * either. A function in the place of a chunk is called and awaited there.
 */
export function scripted(replies, { contextSize = 100_000, images = false } = {}) {
  const prompts = [];
  const turns = [];
  const engine = new ScriptedEngine(async function* (turn, options) {
    const prompt = turn.parts.map(({ text }) => text).join('');
    const next = typeof replies === 'function' ? replies : replies[prompts.length];
    prompts.push(prompt);
    turns.push({ ...turn, options });
    const reply = typeof next === 'function' ? next(prompt) : next;
    if (reply === undefined) throw new Error(`No reply for request ${prompts.length}`);
    for (const chunk of [reply].flat()) {
      if (typeof chunk === 'function') await chunk();
      else yield chunk;
    }
  }, contextSize);
  return { model: createScriptedModel(engine, images), engine, prompts, turns };
}

export async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

export const ofType = (events, type) => events.filter((event) => event.type === type);

export const joined = (events, type) =>
  ofType(events, type)
    .map(({ text }) => text)
    .join('');

export const roles = (chat) => chat.messages.map(({ role }) => role).join(' ');

export const results = (chat) => chat.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
