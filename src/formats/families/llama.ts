import { gap, marker, sequence } from '../../automaton/grammar.js';
import { type Format, jsonCall } from '../format.js';

const call = [jsonCall('parameters')];

/** Llama 3.1 to 3.3. Functionary has the same headers and other calls. */
export const LLAMA_3: Format<'llama-3'> = {
  name: 'llama-3',
  signs: { has: ['<|start_header_id|>ipython'], lacks: ['<function=', '>>>all'] },
  forms: [
    { call, leading: true },
    { open: sequence(marker('<|python_tag|>'), gap()), call },
  ],
  stop: ['<|eom_id|>'],
};
