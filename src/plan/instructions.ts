/**
 * Every word that the plan itself says to a model. The envelope's were chosen by trial on SmolLM2, where small changes
 * of wording decide whether it calls a tool and then answers from the result. It copies a placeholder such as
 * "your answer".
 */
import { ENVELOPE } from '../formats/families/envelope.js';
import type { Format } from '../formats/format.js';
import { writeCalls, writeValue } from '../formats/write.js';
import type { Content, ToolDefinition, ToolMessage } from '../template/messages.js';
import { trusted } from '../template/template.js';
import { joinContent } from './content.js';

const EXAMPLE_CALL = { id: 'a1b2c3d4e', index: 0, name: 'tool_name', input: { argument: 'value' } };

/** The tools and how to call them, for a template that does not print them. */
export function describeTools(definitions: readonly ToolDefinition[], format: Format): string {
  const functions = definitions.map((definition) => definition.function);
  if (format.toolList) return trusted(format.toolList[0]) + writeValue(functions) + trusted(format.toolList[1]);
  const list = functions.map((each) => writeValue(each)).join('\n');
  const example = writeCalls(format.forms[0], [EXAMPLE_CALL], trusted);
  return `You have these tools:\n${list}\n\nIf the request needs a tool, reply:\n${example}`;
}

export function describeEnvelope(definitions: readonly ToolDefinition[], refusals: boolean): string {
  const lead = definitions.length > 0 ? `${describeTools(definitions, ENVELOPE)}\nIf no tool fits, answer` : 'Answer';
  const refusal = refusals ? '\nIf you must refuse, reply:\n{"refusal": "..."}' : '';
  return `${lead} the user in "text":\n{"text": "..."}${refusal}`;
}

/** Tools' results, as a user turn. Without the last line, a small model in the envelope repeats its call for ever. */
export function describeResults(results: readonly ToolMessage[], enveloped: boolean | undefined): Content {
  const lines = results.map(({ name = 'A tool', content }) => joinContent([`${name} returned:`, content], ' '));
  return joinContent([...lines, enveloped ? 'If that is enough, answer the user in "text".' : ''], '\n');
}

export function describeObject(schema: object): string {
  return `Reply with JSON that fits this schema:\n${writeValue(schema)}`;
}
