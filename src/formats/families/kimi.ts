import { gap, JSON_SYNTAX, literal, marker, sequence } from '../../automaton/grammar.js';
import { type Format, NAME, objectIn } from '../format.js';

export const KIMI_K2: Format<'kimi-k2'> = {
  name: 'kimi-k2',
  signs: { has: ['<|tool_calls_section_begin|>', '<|tool_call_begin|>'] },
  forms: [
    {
      open: sequence(marker('<|tool_calls_section_begin|>'), gap()),
      call: [
        sequence(marker('<|tool_call_begin|>'), literal('functions.')),
        NAME,
        literal(':'),
        { kind: 'serial', pattern: '[0-9]{1,4}', of: 'index' },
        marker('<|tool_call_argument_begin|>'),
        objectIn(JSON_SYNTAX),
        marker('<|tool_call_end|>'),
      ],
      separator: gap(),
      close: sequence(gap(), marker('<|tool_calls_section_end|>')),
    },
  ],
  // Some revisions print the id where the name belongs.
  callId: ({ name }, index) => `functions.${name}:${index}`,
};
