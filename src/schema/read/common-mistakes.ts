/**
 * Mistakes that people and other languages' serialisers often make in a schema. One whose meaning is plain, such as
 * `"type": "int"`, is read as it was meant. One whose meaning is not, such as a misspelt keyword, is recognised here so
 * that it can be reported.
 */
import { nearestName } from '../../options.js';
import { isObject, type JsonObject } from '../json.js';
import { memoise } from '../memo.js';

/** Each type, with the names that other languages have for it. */
const TYPE_NAMES = Object.entries({
  null: /^(null|none|nonetype|nil)$/,
  boolean: /^bool(ean)?$/,
  number: /^(number|float\d*|double|decimal|numeric|real)$/,
  integer: /^(integer|u?int\d*|long|short|bigint)$/,
  string: /^(string|str|text|char)$/,
  array: /^(array|list|tuple|arraylist)$/,
  object: /^(object|dict|dictionary|map|hashmap)$/,
});

export const TYPES: readonly string[] = TYPE_NAMES.map(([type]) => type);

/** The types that a name stands for. A name that is not known stands for itself. */
export function typesNamed(name: unknown): readonly unknown[] {
  if (TYPES.includes(name as string)) return [name];
  const folded = String(name).trim().toLowerCase();
  const members = folded.replace(/^optional\[(\w+)\]$/, '$1|null').split('|');
  if (members.length > 1) return members.flatMap(typesNamed);
  return folded === 'any' ? TYPES : [TYPE_NAMES.find(([, names]) => names.test(folded))?.[0] ?? name];
}

const SCALAR_KEYWORD = /^(min|max|exclusiveM|multipleOf$|uniqueItems$|additionalProperties$)/;
const MAP_KEYWORD = /^(properties|patternProperties|dependen)/;

/** What a keyword's value plainly means, which is undefined where it means that the keyword is not set. */
export function intendedValue(keyword: string, value: unknown): unknown {
  if (typeof value === 'string') {
    if (keyword === 'required') return /^(true|false)$/.test(value) || !/^[\w$-]+$/.test(value) ? value : [value];
    if (!SCALAR_KEYWORD.test(keyword)) return value;
    return /^(true|false)$/i.test(value) ? /^t/i.test(value) : /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  }
  // PHP and Lua have one empty value for lists and maps.
  if (Array.isArray(value)) return value.length === 0 && MAP_KEYWORD.test(keyword) ? {} : value;
  if (keyword === 'required' && isObject(value) && Object.keys(value).length === 0) return [];
  const isUnbounded =
    value === (/^(max|exclusiveMax)/.test(keyword) ? Infinity : -Infinity) && SCALAR_KEYWORD.test(keyword);
  // Serialisers write null for a keyword that is not set.
  return isUnbounded || (value === null && keyword !== 'const') ? undefined : value;
}

/** What a subschema plainly means: a type's name stands for that type, and PHP's empty list for an empty schema. */
export function intendedSchema(value: unknown): unknown {
  if (Array.isArray(value)) return value.length === 0 ? {} : value;
  return typeof value === 'string' && TYPES.includes(typesNamed(value)[0] as string) ? { type: value } : value;
}

/** The keywords that restrict values, by the types on which they have an effect. */
const KEYWORDS_BY_TYPE = Object.entries({
  'number integer': 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf',
  string: 'minLength maxLength pattern',
  array:
    'items prefixItems additionalItems minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems',
  object:
    'properties required additionalProperties patternProperties propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas unevaluatedProperties',
  '': 'type enum const format nullable allOf anyOf oneOf not if then else $ref',
});
const TYPES_OF_KEYWORD = new Map(
  KEYWORDS_BY_TYPE.flatMap(([types, keywords]) => keywords.split(' ').map((keyword) => [keyword, types] as const)),
);

export const isKeyword = (name: string): boolean => TYPES_OF_KEYWORD.has(name);

/** Other validators' names for keywords, and those of draft 3 that later drafts dropped. */
const FOREIGN_KEYWORD =
  /^((min|max)_?(value|len|size)?|[gl][te]|[gl]te|length|regexp?|choices|divisibleBy|disallow|extends)$/i;
/** Annotations that look like a keyword or hold what looks like a schema. */
const ANNOTATION = /^(x-|\$(?!refs?$)|(default|examples?|definitions|title|name|id|note|contentSchema|discriminator)$)/;

const recent = memoise<boolean>(256);

/** Whether a name that is no keyword was surely meant to restrict values: a near miss, or a field outside `properties`. */
export function looksLikeKeyword(name: string, value: unknown): boolean {
  if (ANNOTATION.test(name)) return false;
  if (isObject(value) && TYPES.includes(value.type as string)) return true;
  return recent(name, () => FOREIGN_KEYWORD.test(name) || nearestName(name, TYPES_OF_KEYWORD.keys()) !== undefined);
}

/** The keywords that say what kind of value a schema is for. */
const DESCRIBING =
  'type enum const properties allOf anyOf oneOf not if $ref $dynamicRef $recursiveRef description'.split(' ');

/** Whether a name that is no keyword stands in an object that describes no value, and so is data and not a schema. */
export function looksLikeData(name: string, object: JsonObject): boolean {
  return !ANNOTATION.test(name) && !DESCRIBING.some((keyword) => keyword in object);
}

/** Whether a name is nearly one of these. With the letters sorted, two that have changed places cost nothing. */
export function misspells(name: string, names: Iterable<string> = []): boolean {
  const sorted = (text: string) => [...text].sort().join('');
  return name.length > 3 && nearestName(sorted(name), Array.from(names, sorted)) !== undefined;
}

/** Whether a keyword is for other types than these, as `maxLength` is on an array. */
export function isForOtherTypes(keyword: string, types: readonly string[]): boolean {
  const own = TYPES_OF_KEYWORD.get(keyword);
  return Boolean(own) && !types.some((type) => own?.includes(type));
}

const WRAPPERS = [
  'parameters',
  'inputSchema',
  'input_schema',
  'input',
  'function',
  'json_schema',
  'jsonSchema',
  'schema',
];

/** The field that holds the schema, if this is a whole tool definition or response format and not a schema. */
export function wrappedSchemaField(document: JsonObject): string | undefined {
  const isSchema = Object.keys(document).some((key) => isKeyword(key) && key !== 'type');
  const isWrapper = !isSchema && (document.type !== 'object' || typeof document.name === 'string');
  return isWrapper ? WRAPPERS.find((field) => isObject(document[field])) : undefined;
}
