import { gap, literal, marker, NOTHING, sequence } from '../../automaton/grammar.js';
import { type Format, listIn, NAME } from '../format.js';
import { PYTHON_SYNTAX } from './lfm2.js';

const named = (tag: string) => sequence(marker(tag), literal(' name="'));

const PARAMETERS = listIn({
  beforeKey: named('<param'),
  afterKey: literal('">'),
  afterValue: sequence(marker('</param>'), gap()),
  separator: NOTHING,
  // The template prints lists and objects as Python does.
  values: PYTHON_SYNTAX,
  rawUntil: '</param>',
  rawBlock: ['<![CDATA[', ']]>'],
});

export const MINICPM_5: Format<'minicpm5'> = {
  name: 'minicpm5',
  signs: { has: ['<function name=', '<param name='] },
  forms: [
    {
      opener: '<function name="',
      call: [named('<function'), NAME, sequence(literal('">'), gap()), PARAMETERS, marker('</function>')],
      separator: gap('\n'),
    },
  ],
  quirks: { oddMarkers: /<function|<param/ },
};
