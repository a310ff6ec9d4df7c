import { gap, JSON_SYNTAX, literal, marker, NOTHING, sequence } from '../../automaton/grammar.js';
import { type Format, listIn, NAME } from '../format.js';

const PARAMETERS = listIn({
  beforeKey: literal('<parameter='),
  afterKey: literal('>\n'),
  afterValue: sequence(literal('\n</parameter>'), gap('\n')),
  separator: NOTHING,
  values: JSON_SYNTAX,
  rawUntil: '</parameter>',
});

/** Qwen3-Coder, Qwen3.5, Nemotron 3 Nano and Step 3.5. */
export const QWEN_XML: Format<'qwen-xml'> = {
  name: 'qwen-xml',
  signs: { has: ['<tool_call>', '<function='] },
  forms: [
    {
      call: [
        sequence(marker('<tool_call>'), gap('\n'), literal('<function=')),
        NAME,
        sequence(literal('>'), gap('\n')),
        PARAMETERS,
        sequence(literal('</function>'), gap('\n'), marker('</tool_call>')),
      ],
      separator: gap('\n'),
    },
  ],
};
