/**
 * A chat template is a program that comes with its model, and nothing says what it can print. The files of this folder
 * find out by probing: they render small made-up conversations, and look at what comes out.
 *
 * - capabilities.ts finds which values the template reads at all, in llama.cpp's way.
 * - printed-call.ts finds whether a format can read the calls that the template prints.
 * - printed-conversation.ts finds which parts of a conversation with tools it prints faithfully.
 * - reasoning-markers.ts finds the markers that stand round reasoning.
 *
 * This file holds the samples that they share.
 */
import type { Message, ToolDefinition } from '../../template/messages.js';

export const QUESTION = 'A question.';
export const ANSWER = 'An answer.';
export const USER_ASKS: Message = { role: 'user', content: QUESTION };
export const ASSISTANT_ANSWERS: Message = { role: 'assistant', content: ANSWER };

export const TOOL_NAME = 'probed_tool';
export const FIRST_KEY = 'first_key';
const KEY_SCHEMA = { type: 'string', description: 'A key.' };

export const TOOL: ToolDefinition = {
  type: 'function',
  function: {
    name: TOOL_NAME,
    description: 'A tool.',
    parameters: {
      type: 'object',
      properties: { [FIRST_KEY]: KEY_SCHEMA, second_key: KEY_SCHEMA },
      required: [FIRST_KEY],
    },
  },
};
