/**
 * Every word that toolmask itself puts in a prompt to explain tools and schemas. The envelope's were chosen by trial on
 * SmolLM2, where small changes of wording decide whether it calls a tool and then answers from the result. The examples
 * hold "..." because that model copies a placeholder such as "your answer".
 */

import { trusted } from '../../template/literal-text.js';
import type { Content, ToolDefinition, ToolMessage } from '../../template/messages.js';
import { ENVELOPE } from '../families/envelope.js';
import type { Format } from '../format.js';
import { writeCalls, writeValue } from './calls.js';
import { joinContent } from './content.js';

export const EXAMPLE_TOOL_NAME = 'tool_name';
const EXAMPLE_CALL = { id: 'a1b2c3d4e', index: 0, name: EXAMPLE_TOOL_NAME, input: { argument: 'value' } };

/** The tools and how to call them, for a template that does not print them. */
export function describeTools(definitions: readonly ToolDefinition[], format: Format): string {
  const functions = definitions.map((definition) => definition.function);
  if (format.toolList) return trusted(format.toolList[0]) + writeValue(functions) + trusted(format.toolList[1]);
  return `${listTools(definitions)}If the request needs a tool, reply:\n${exampleCall(format)}`;
}

/**
 * Without the first sentence, a small model calls a tool that does not fit. With "text" shown first, it calls too seldom.
 * `describeResults` repeats the words before the "text" example, which is what makes it stop calling.
 */
export function describeEnvelope(definitions: readonly ToolDefinition[], refusals: boolean): string {
  const choice = 'Answer in "text" or call tools. If a tool does just what the user asks, call it, once for each item:';
  const offer = `${listTools(definitions)}${choice}\n${exampleCall(ENVELOPE)}\nIf no tool fits, answer`;
  const refusal = refusals ? '\nIf you must refuse, reply:\n{"refusal": "..."}' : '';
  return `${definitions.length > 0 ? offer : 'Answer'} the user in "text":\n{"text": "..."}${refusal}`;
}

/**
 * Lists the tools one to a line. With Qwen's `<tools>` tags, SmolLM2-1.7B more often answers in text where it should
 * call.
 */
function listTools(definitions: readonly ToolDefinition[]): string {
  return `You have these tools:\n${definitions.map((definition) => writeValue(definition.function)).join('\n')}\n\n`;
}

function exampleCall(format: Format): string {
  return writeCalls(format.forms[0], [EXAMPLE_CALL], trusted);
}

/** Tools' results, as a user turn. Without the last line, a small model in the envelope repeats its call for ever. */
export function describeResults(results: readonly ToolMessage[], enveloped: boolean | undefined): Content {
  const lines = results.map(({ name = 'A tool', content }) => joinContent([`${name} returned:`, content], ' '));
  return joinContent([...lines, enveloped ? 'If that is enough, answer the user in "text".' : ''], '\n');
}

/** For the description of a tool whose schema the template does not print whole. */
export function describeInput(schema: object): string {
  return `Its arguments fit this JSON Schema: ${writeValue(schema)}`;
}

export function describeSpelling(format: unknown, pattern: unknown): string {
  return [format && `Format: ${format}.`, pattern && `Pattern: ${pattern}`].filter(Boolean).join(' ');
}

export const MAY_BE_NULL = 'It may be null.';

export function describeObject(schema: object): string {
  return `Reply with JSON that fits this schema:\n${writeValue(schema)}`;
}
