import { gap, marker, sequence } from '../automaton/grammar.js';
import type { Enclosure } from './format.js';

const THINK = ['<think>', '</think>'] as const;

const TAGS = [
  THINK,
  ['[THINK]', '[/THINK]'],
  ['<seed:think>', '</seed:think>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|inner_prefix|>', '<|inner_suffix|>'],
] as const;

/** The reasoning markers that a template mentions, or else the commonest ones. They cut across families. */
export function reasoningTags(source: string): Enclosure {
  const [open, close] = TAGS.find(([, tag]) => source.includes(tag)) ?? THINK;
  // A template shows in its string literals how many newlines it puts after the block.
  const newlines = ['\n\n', '\n'].find((run) => source.replaceAll('\\n', '\n').includes(close + run));
  return { open: marker(open), close: sequence(marker(close), gap(newlines)) };
}
