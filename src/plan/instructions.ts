import type { Format } from '../formats/format.js';
import { writeCalls, writeValue } from '../formats/write.js';
import type { Content, ToolDefinition, ToolMessage } from '../template/messages.js';
import { trusted } from '../template/template.js';
import { joinContent } from './content.js';

/** Every word that the plan itself says to a model. */

const EXAMPLE_CALL = { id: 'a1b2c3d4e', index: 0, name: 'tool_name', input: { argument: 'value' } };

/** The tools and how to call them, for a template that does not print them. */
export function describeTools(definitions: readonly ToolDefinition[], format: Format): string {
  const functions = definitions.map((definition) => definition.function);
  if (format.toolList) return trusted(format.toolList[0]) + writeValue(functions) + trusted(format.toolList[1]);
  const list = functions.map((each) => writeValue(each)).join('\n');
  return `You have these tools:\n${list}\n\nTo call a tool, write:\n${writeCalls(format.forms[0], [EXAMPLE_CALL], trusted)}`;
}

export function describeEnvelope(definitions: readonly ToolDefinition[], format: Format, refusals: boolean): string {
  return [
    definitions.length > 0 && describeTools(definitions, format),
    'To answer the user, write:\n{"text": "your answer"}',
    refusals && 'To refuse, write:\n{"refusal": "your reason"}',
  ]
    .filter(Boolean)
    .join('\n');
}

/** A tool's result, for a user turn. */
export function describeResult({ name = 'the tool', content }: ToolMessage): Content {
  return joinContent([`Result of ${name}:`, content], ' ');
}

export function describeObject(schema: object): string {
  return `Reply with JSON that fits this schema:\n${writeValue(schema)}`;
}
