import { gap, JSON_SYNTAX, literal, marker, sequence } from '../../automaton/grammar.js';
import { type Format, NAME, objectIn } from '../format.js';

// The bars are U+FF5C and the underscores U+2581.
const CALLS_BEGIN = '<｜tool▁calls▁begin｜>';
const open = sequence(marker(CALLS_BEGIN), gap());
const close = sequence(gap(), marker('<｜tool▁calls▁end｜>'));
const BEGIN = marker('<｜tool▁call▁begin｜>');
const SEPARATOR = marker('<｜tool▁sep｜>');
const END = marker('<｜tool▁call▁end｜>');

/** DeepSeek V3, R1 and its distillations. */
export const DEEPSEEK_V3: Format<'deepseek-v3'> = {
  name: 'deepseek-v3',
  signs: { has: [CALLS_BEGIN, '```json'] },
  forms: [
    {
      open,
      call: [
        sequence(BEGIN, literal('function'), SEPARATOR),
        NAME,
        sequence(gap('\n'), literal('```json'), gap('\n')),
        objectIn(JSON_SYNTAX),
        sequence(gap('\n'), literal('```'), END),
      ],
      separator: gap('\n'),
      close,
    },
  ],
};

export const DEEPSEEK_V3_1: Format<'deepseek-v3.1'> = {
  name: 'deepseek-v3.1',
  signs: { has: [CALLS_BEGIN], lacks: ['DSML'] },
  forms: [{ open, call: [BEGIN, NAME, SEPARATOR, objectIn(JSON_SYNTAX), END], separator: gap(), close }],
};
