import { gap, JSON_SYNTAX, marker } from '../../automaton/grammar.js';
import { type Format, jsonCall, NAME, objectIn } from '../format.js';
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
  detect: { has: ['[TOOL_CALLS]'], lacks: ['[ARGS]'] },
  forms: [{ ...jsonList(TOOL_CALLS), call: [jsonCall('arguments', ID)] }],
  callId,
};

export const MISTRAL_SMALL: Format<'mistral-small'> = {
  name: 'mistral-small',
  detect: { has: ['[TOOL_CALLS]', '[CALL_ID]'] },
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
  detect: { has: ['[TOOL_CALLS]', '[ARGS]'], lacks: ['[CALL_ID]'] },
  forms: [{ call: [TOOL_CALLS, NAME, ...ARGUMENTS], separator: gap() }],
};
