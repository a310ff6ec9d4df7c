import { sequence } from '../../automaton/grammar.js';
import { type Format, jsonCall } from '../format.js';
import { COMMA, closing, jsonKey, opening } from '../wording.js';

/** Our own format, for any model: a whole turn is one JSON object that holds calls, text or a refusal. */
export const ENVELOPE: Format<'envelope'> = {
  name: 'envelope',
  signs: { has: [] },
  forms: [
    {
      open: sequence(opening('{'), jsonKey('tool_calls'), opening('[')),
      call: [jsonCall()],
      separator: COMMA,
      close: sequence(closing(']'), closing('}')),
      leading: true,
    },
  ],
};

/** The wording before the string of an envelope that holds no calls. */
export const ENVELOPE_START = {
  text: sequence(opening('{'), jsonKey('text')),
  refusal: sequence(opening('{'), jsonKey('refusal')),
};

export const ENVELOPE_END = closing('}');
