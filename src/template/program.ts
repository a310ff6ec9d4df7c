/** Parses and runs a template's Jinja within the limits, and turns what goes wrong into errors that say what to do. */
import { messageOf, ToolmaskError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { runJinja } from './jinja/interpreter.js';
import { parseJinja } from './jinja/parse.js';
import type { Node } from './jinja/syntax.js';

type Variables = { readonly messages: readonly unknown[] } & Record<string, unknown>;

const REPLACE_IT = 'give loadModel another one as `template`';

export function parseProgram(source: string): Node {
  if (source.length > LIMITS.templateLength) {
    throw new ToolmaskError(
      'limit-exceeded',
      `The chat template has ${source.length} characters, and the limit is ${LIMITS.templateLength}: ${REPLACE_IT}.`,
    );
  }
  try {
    return parseJinja(source);
  } catch (cause) {
    const message = `The chat template is not valid Jinja (${messageOf(cause)}). Mend it, or ${REPLACE_IT}.`;
    throw new ToolmaskError('invalid-template', message, { cause });
  }
}

export function runProgram(program: Node, variables: Variables, now: Date): string {
  const size = JSON.stringify(variables).length;
  const { renderSteps: steps, renderLength: length } = LIMITS;
  const bounds = {
    steps: steps.base + size * steps.perCharacter + (variables.messages.length ** 2 / 2) * steps.perPairOfMessages,
    length: length.base + size * length.perCharacter,
  };
  try {
    return runJinja(program, variables, { now, bounds });
  } catch (cause) {
    const message = `The chat template failed (${messageOf(cause)}). Change the messages to suit it, or ${REPLACE_IT}.`;
    throw new ToolmaskError('template-failed', message, { cause });
  }
}
