import { messageOf, ToolmaskError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { type Capabilities, probeCapabilities } from './capabilities.js';
import { runJinja } from './jinja/interpreter.js';
import { type Node, parseJinja } from './jinja/parse.js';

type Variables = { readonly messages: readonly unknown[] } & Record<string, unknown>;

/** A template that has been parsed and probed. */
export interface Program {
  readonly caps: Capabilities;
  run(variables: Variables, now: Date): string;
}

/**
 * What any conversation may take, and what each character of it adds. Some real templates look at every message for
 * each message, and take up to 7 steps for each such pair.
 */
const STEPS = { base: 1_000_000, perCharacter: 100, perPairOfMessages: 16 };
const LENGTH = { base: 1_000_000, perCharacter: 32 };

const CACHED_PROGRAMS = 16;
/** By source, with the one used longest ago first. */
const cache = new Map<string, Program>();

const REPLACE_IT = 'give loadModel another one as `template`';

function parse(source: string): Node {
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

function run(syntax: Node, variables: Variables, now: Date): string {
  const size = JSON.stringify(variables).length;
  const bounds = {
    steps: STEPS.base + size * STEPS.perCharacter + (variables.messages.length ** 2 / 2) * STEPS.perPairOfMessages,
    length: LENGTH.base + size * LENGTH.perCharacter,
  };
  try {
    return runJinja(syntax, variables, { now, bounds });
  } catch (cause) {
    const message = `The chat template failed (${messageOf(cause)}). Change the messages to suit it, or ${REPLACE_IT}.`;
    throw new ToolmaskError('template-failed', message, { cause });
  }
}

function compile(source: string): Program {
  const syntax = parse(source);
  return { caps: probeCapabilities(syntax, source), run: (variables, now) => run(syntax, variables, now) };
}

export function programFor(source: string): Program {
  const program = cache.get(source) ?? compile(source);
  cache.delete(source);
  cache.set(source, program);
  if (cache.size > CACHED_PROGRAMS) cache.delete(cache.keys().next().value as string);
  return program;
}
