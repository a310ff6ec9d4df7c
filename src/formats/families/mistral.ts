import { gap, JSON_SYNTAX, marker } from '../../automaton/grammar.js';
import type { TemplatePart } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import { type Family, type Format, jsonCall, NAME, objectIn } from '../format.js';
import { eachMessage } from '../quirks.js';
import { jsonList } from './json-lists.js';

const ID = '[a-zA-Z0-9]{9}';
const TOOL_CALLS = marker('[TOOL_CALLS]');
const ARGUMENTS = [marker('[ARGS]'), objectIn(JSON_SYNTAX)];

/** The templates refuse any id but nine letters or digits. */
const callId: Format['callId'] = ({ id }, index) =>
  new RegExp(`^${ID}$`).test(id) ? id : `c${String(index).padStart(8, '0')}`;

/** Mistral Nemo and Mistral 7B v0.3. */
export const MISTRAL_NEMO: Format<'mistral-nemo'> = {
  name: 'mistral-nemo',
  signs: { has: ['[TOOL_CALLS]'], lacks: ['[ARGS]'] },
  forms: [{ ...jsonList(TOOL_CALLS), call: [jsonCall('arguments', ID)] }],
  callId,
};

export const MISTRAL_SMALL: Format<'mistral-small'> = {
  name: 'mistral-small',
  signs: { has: ['[TOOL_CALLS]', '[CALL_ID]'] },
  forms: [
    {
      call: [TOOL_CALLS, NAME, marker('[CALL_ID]'), { kind: 'serial', pattern: ID, of: 'id' }, ...ARGUMENTS],
      separator: gap(),
    },
  ],
  callId,
};

/** Ministral 3 and Devstral. */
export const MINISTRAL: Format<'ministral'> = {
  name: 'ministral',
  signs: { has: ['[TOOL_CALLS]', '[ARGS]'], lacks: ['[CALL_ID]'] },
  forms: [{ call: [TOOL_CALLS, NAME, ...ARGUMENTS], separator: gap() }],
};

const MINISTRAL_SIGNS = ['[SYSTEM_PROMPT]', '[TOOL_CALLS]', '[ARGS]'];

/** Reasoning is a typed block. A turn with no text needs an empty text block, or the template refuses it. */
const reasoningAsBlock: Quirks = {
  adapt: eachMessage((message) => {
    if (message.role !== 'system' && message.role !== 'assistant') return message;
    const { reasoning_content: thinking, content = '', ...rest } = message;
    const blocks: TemplatePart[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return { ...rest, content: thinking ? [{ type: 'thinking', thinking }, ...blocks] : blocks };
  }),
};

export const MINISTRAL_REASONING: Family = {
  signs: { has: [...MINISTRAL_SIGNS, '[THINK]'], lacks: ['[CALL_ID]'] },
  quirks: reasoningAsBlock,
};

/** These templates have no place for reasoning. They would print its block, as nothing, instead of the text. */
export const DEVSTRAL: Family = {
  signs: { has: MINISTRAL_SIGNS, lacks: ['[CALL_ID]'] },
  quirks: {
    ...reasoningAsBlock,
    beyondServer: { adapt: eachMessage(({ reasoning_content: _, ...message }) => message) },
  },
};
