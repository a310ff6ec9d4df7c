import { literal, marker, NOTHING, sequence, type ValueSyntax } from '../../automaton/grammar.js';
import type { Quirks } from '../../template/quirks.js';
import { type Format, listIn, NAME } from '../format.js';
import { reasoningAs } from '../quirks.js';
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

const lfm2 = (sign: string, quirks?: Quirks): Format<'lfm2'> => ({
  name: 'lfm2',
  signs: { has: [sign] },
  forms: [
    {
      open: sequence(marker('<|tool_call_start|>'), opening('[')),
      call: [NAME, literal('('), KEYWORD_ARGUMENTS, literal(')')],
      separator: COMMA,
      close: sequence(closing(']'), marker('<|tool_call_end|>')),
    },
  ],
  flatTools: true,
  quirks,
});

/** The three generations write calls alike. The 1.2B template of LFM2.5 never mentions the call markers. */
export const LFM2_GENERATIONS = [
  lfm2('<|tool_list_start|>', reasoningAs('thinking')),
  lfm2('List of tools: [', reasoningAs('thinking')),
  lfm2('<|tool_call_start|>'),
];
