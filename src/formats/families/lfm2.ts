import { literal, marker, NOTHING, sequence, type ValueSyntax } from '../../automaton/grammar.js';
import { type Format, listIn, NAME } from '../format.js';
import { COMMA, closing, opening } from '../wording.js';

export const PYTHON_SYNTAX: ValueSyntax = {
  strings: 'python',
  bareKeys: false,
  keywords: 'json-or-python',
  spaced: true,
};

const KEYWORD_ARGUMENTS = listIn({
  beforeKey: NOTHING,
  afterKey: literal('='),
  afterValue: NOTHING,
  separator: COMMA,
  values: PYTHON_SYNTAX,
});

const lfm2 = (sign: string): Format<'lfm2'> => ({
  name: 'lfm2',
  detect: { has: [sign] },
  forms: [
    {
      open: sequence(marker('<|tool_call_start|>'), opening('[')),
      call: [NAME, literal('('), KEYWORD_ARGUMENTS, literal(')')],
      separator: COMMA,
      close: sequence(closing(']'), marker('<|tool_call_end|>')),
    },
  ],
  flatTools: true,
});

/** The three generations write calls alike. The 1.2B template of LFM2.5 never mentions the call markers. */
export const LFM2_GENERATIONS = ['<|tool_list_start|>', 'List of tools: [', '<|tool_call_start|>'].map(lfm2);
