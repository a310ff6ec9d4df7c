/**
 * Many templates print a tool's schema in a syntax of their own, and skip the keywords that they do not know. To see
 * what a template skips, each field, choice, format and description gets a tag, and the tags are looked for in the prompt. A
 * tool that loses one is offered in a plainer schema or, failing that, with its whole schema in its description.
 */
import type { Format } from '../../formats/format.js';
import { inTemplateShape } from '../../formats/probe/printed-conversation.js';
import { describeInput } from '../../formats/write/instructions.js';
import { isObject, type JsonObject } from '../../schema/json.js';
import { stringify } from '../../template/conversation.js';
import type { ToolDefinition } from '../../template/messages.js';
import { type ChatTemplate, renderProbe } from '../../template/template.js';
import { unescaped } from './dropped-text.js';
import { joinDescriptions, mapEntries, mapSubschemas, plainSchema } from './plain-schema.js';

type Definition = ToolDefinition['function'];

const TAG = /zq(\d+)qz/gi;

const wrap = (definition: Definition): ToolDefinition => ({ type: 'function', function: definition });

/** The definitions in a form that the template prints whole, if there is one. */
export function printableDefinitions(
  template: ChatTemplate,
  format: Format,
  tools: readonly ToolDefinition[],
): readonly ToolDefinition[] | undefined {
  if (becomesMarker(stringify(tools), template.source)) return undefined;
  const print = (definitions: Definition[]): string =>
    renderProbe(template, {
      messages: [{ role: 'user', content: '?' }],
      tools: inTemplateShape(definitions.map(wrap), format),
    });

  function printsWhole(definitions: Definition[], withSchemas = true): boolean {
    let count = 0;
    const tag = (text: unknown): string => `${text}zq${count++}qz`;
    const tagged = print(
      definitions.map(({ name, description, parameters = {} }) => ({
        name: tag(name),
        description: description && tag(description),
        parameters: withSchemas ? tagSchema(parameters, tag) : parameters,
      })),
    );
    const found = new Set(Array.from(tagged.matchAll(TAG), ([, number]) => number));
    // A template may skip a field for its very name, such as `type`, which the tag hides. Then the true prompt is shorter.
    return found.size >= count && letterCount(print(definitions)) >= letterCount(tagged);
  }

  function printable(definition: Definition): Definition | undefined {
    if (printsWhole([definition])) return definition;
    const { name, description, parameters = {} } = definition;
    const { description: about, ...plain } = plainSchema(parameters) ?? parameters;
    const plainer = { name, description: joinDescriptions(description, about), parameters: plain };
    if (printsWhole([plainer])) return plainer;
    const described = { ...plainer, description: joinDescriptions(description, describeInput(parameters)) };
    return printsWhole([described], false) ? described : undefined;
  }

  const definitions = tools.map((tool) => tool.function);
  if (printsWhole(definitions)) return tools;
  const fitted = definitions.map(printable);
  return fitted.every((definition) => definition !== undefined) ? fitted.map(wrap) : undefined;
}

const letterCount = (prompt: string): number => unescaped(prompt).replace(TAG, '').replace(/\W/g, '').length;

/** Qwen3-Coder's template puts unknown keywords in angle brackets, where `tool_call` would be the real marker. */
function becomesMarker(json: string, source: string): boolean {
  return /'<\/?' ?[~+]/.test(source) && /"\/?(think|tool_call|tool_response|tools)":/.test(json);
}

/** Copies a schema with a tag on each name and value that the model needs to see. */
function tagSchema(schema: JsonObject, tag: (text: unknown) => string, tagsType = false): JsonObject {
  const tagLeaves = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(tagLeaves);
    return isObject(value) ? mapEntries(value, (key, member) => [tag(key), tagLeaves(member)]) : tag(value);
  };
  const names = new Map<unknown, string>();
  const tagName = (name: unknown): string => names.get(name) ?? (names.set(name, tag(name)).get(name) as string);

  const inner = mapSubschemas(schema, (sub, keyword) =>
    tagSchema(sub, tag, /^(anyOf|oneOf|\$defs|definitions)$/.test(keyword)),
  );
  return mapEntries(inner, (keyword, value) => {
    if (/^(p|patternP)roperties$/.test(keyword) && isObject(value)) {
      return [keyword, mapEntries(value, (name, sub) => [tagName(name), sub])];
    }
    if (keyword === 'required' && Array.isArray(value)) return [keyword, value.map(tagName)];
    const isTold =
      ['enum', 'const', 'description', 'format', 'pattern'].includes(keyword) ||
      // The types in a union are choices too, and a type may be all that a reference leads to.
      (keyword === 'type' && tagsType) ||
      // A template that follows references follows only those to definitions.
      (keyword === '$ref' && !/^#\/(\$defs|definitions)\//.test(`${value}`));
    return [keyword, isTold && value !== '' ? tagLeaves(value) : value];
  });
}
