import { gap, marker } from '../../automaton/grammar.js';
import { type Format, jsonCall } from '../format.js';

/** Hermes 2 and 3, Qwen2.5, Qwen3, Granite 4, SmolLM3 and many fine-tunes. Apriel names the tag but writes a list. */
export const HERMES: Format<'hermes'> = {
  name: 'hermes',
  signs: { has: ['<tool_call>'], lacks: ['<tool_calls>['] },
  forms: [
    { call: [marker('<tool_call>'), gap('\n'), jsonCall(), gap('\n'), marker('</tool_call>')], separator: gap('\n') },
  ],
};
