import { gap, JSON_SYNTAX, marker, NOTHING, sequence } from '../../automaton/grammar.js';
import { type Format, listIn, NAME } from '../format.js';

function glm(usualGap: string, has: string[]): Format<'glm'> {
  const space = gap(usualGap);
  const list = listIn({
    beforeKey: marker('<arg_key>'),
    afterKey: sequence(marker('</arg_key>'), space, marker('<arg_value>')),
    afterValue: sequence(marker('</arg_value>'), space),
    separator: NOTHING,
    values: JSON_SYNTAX,
    rawUntil: '</arg_value>',
  });
  return {
    name: 'glm',
    signs: { has },
    forms: [{ call: [marker('<tool_call>'), NAME, space, list, marker('</tool_call>')], separator: space }],
    stop: ['<|observation|>', '<|user|>'],
  };
}

/** Up to 4.6, each tag has a line of its own. */
export const GLM_4_6 = glm('\n', ['</arg_key>\n<arg_value>']);

export const GLM = glm('', ['<arg_key>']);
