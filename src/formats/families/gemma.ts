import { gap, literal, marker, sequence } from '../../automaton/grammar.js';
import { type CallForm, type Format, NAME, objectIn } from '../format.js';

function gemmaCall(open: string, quote: string, close: string): CallForm {
  const input = objectIn({ strings: { quote }, bareKeys: true, keywords: 'json', spaced: false });
  return { call: [marker(open), literal('call:'), NAME, input, marker(close)], separator: gap() };
}

export const GEMMA_4: Format<'gemma-4'> = {
  name: 'gemma-4',
  detect: { has: ['<|tool_call>call:'] },
  forms: [gemmaCall('<|tool_call>', '<|"|>', '<tool_call|>')],
  reasoning: { open: sequence(marker('<|channel>'), literal('thought')), close: marker('<channel|>') },
  stop: ['<|tool_response>', '<turn|>'],
};

export const FUNCTION_GEMMA: Format<'functiongemma'> = {
  name: 'functiongemma',
  detect: { has: ['<start_function_call>'] },
  forms: [gemmaCall('<start_function_call>', '<escape>', '<end_function_call>')],
  stop: ['<start_function_response>'],
};
