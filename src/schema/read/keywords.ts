import { messageOf } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { PATTERN_WORDS } from '../format-words.js';
import { canonical, childPointer, isDeeperThan, isObject, type JsonObject, typeOf } from '../json.js';
import { isLibrarySchema } from '../libraries/to-json-schema.js';
import { type Pattern, patternOf } from '../pattern/pattern.js';
import { CANDIDATES, type Schema, schemaError } from '../schema.js';
import { stringFormatOf } from '../string-formats.js';
import {
  intendedValue,
  isForOtherTypes,
  isKeyword,
  looksLikeData,
  looksLikeKeyword,
  TYPES,
  typesNamed,
} from './common-mistakes.js';

/** Fills in one schema from its keywords, in whichever draft they are written. */
export class KeywordReader {
  /** The keywords that were surely meant to restrict values, but have no effect as they are written. */
  readonly unchecked: string[] = [];
  private readonly raw: JsonObject;
  private readonly schema: Schema;
  private readonly subschema: (value: unknown, pointer: string) => Schema;

  constructor(raw: JsonObject, schema: Schema, subschema: (value: unknown, pointer: string) => Schema) {
    this.raw = raw;
    this.schema = schema;
    this.subschema = subschema;
  }

  read(): void {
    for (const keyword of Object.keys(this.raw)) {
      const value = intendedValue(keyword, this.raw[keyword]);
      if (value !== undefined) this.readKeyword(keyword, value);
    }
    const { type } = this.schema;
    // Draft 3's `required: true` stands on a value of any type.
    const isMisplaced = (keyword: string): boolean =>
      type !== undefined &&
      isForOtherTypes(keyword, type) &&
      this.raw[keyword] != null &&
      typeof this.raw[keyword] !== 'boolean';
    this.unchecked.push(...Object.keys(this.raw).filter(isMisplaced));
  }

  private readKeyword(keyword: string, value: unknown): void {
    const { raw, schema } = this;
    switch (keyword) {
      case 'type':
        schema.type = this.types(value);
        break;
      case 'enum':
      case 'const':
        schema[keyword] = this.values(keyword, keyword === 'const' ? [value] : this.list(keyword, value));
        break;
      case CANDIDATES:
        schema.hasCandidates = true;
        break;
      case 'minimum':
      case 'maximum': {
        // In draft 4, a flag beside the bound makes it exclusive.
        const exclusive = keyword === 'minimum' ? 'exclusiveMinimum' : 'exclusiveMaximum';
        schema[raw[exclusive] === true ? exclusive : keyword] = this.number(keyword, value);
        break;
      }
      case 'exclusiveMinimum':
      case 'exclusiveMaximum':
        if (typeof value !== 'boolean') schema[keyword] = this.number(keyword, value);
        break;
      case 'multipleOf':
        schema.multipleOf = this.expect(
          keyword,
          value,
          Number.isFinite(value) && (value as number) > 0,
          'a number above 0',
        );
        break;
      case 'minLength':
      case 'maxLength':
      case 'minItems':
      case 'maxItems':
      case 'minContains':
      case 'maxContains':
      case 'minProperties':
      case 'maxProperties':
        schema[keyword] = this.expect<number>(
          keyword,
          value,
          Number.isInteger(value) && (value as number) >= 0,
          'a whole number, 0 or more',
        );
        break;
      case 'pattern':
        schema.pattern = this.pattern(keyword, value);
        break;
      case PATTERN_WORDS:
        schema.patternWords = String(value);
        break;
      case 'format':
        schema.format = stringFormatOf(String(value));
        if (!schema.format) this.unchecked.push(keyword);
        break;
      case 'uniqueItems':
        schema.uniqueItems = this.expect(keyword, value, typeof value === 'boolean', 'true or false');
        break;
      case 'items':
        if (!Array.isArray(value)) schema.items = this.child(keyword, value);
        else schema.prefixItems = this.children(keyword, value);
        break;
      case 'additionalItems':
        if (Array.isArray(raw.items)) schema.items = this.child(keyword, value);
        break;
      case 'prefixItems':
      case 'allOf':
      case 'anyOf':
      case 'oneOf':
        schema[keyword] = this.children(keyword, value);
        break;
      case 'contains':
      case 'unevaluatedItems':
      case 'additionalProperties':
      case 'propertyNames':
      case 'unevaluatedProperties':
      case 'not':
      case 'if':
      case 'then':
      case 'else':
        schema[keyword] = this.child(keyword, value);
        break;
      case 'properties':
        this.readProperties(this.entries(keyword, value));
        break;
      case 'patternProperties':
        schema.patternProperties = this.entries(keyword, value).map(([source, sub]) => [
          this.pattern(keyword, source),
          this.child(keyword, sub, source),
        ]);
        break;
      case 'required':
        if (typeof value !== 'boolean') this.require(this.names(keyword, value));
        break;
      case 'dependencies':
      case 'dependentRequired':
      case 'dependentSchemas':
        this.readDependencies(keyword, this.entries(keyword, value));
        break;
      default:
        // A bare shape, `{ city: z.string() }`, would otherwise pass for annotations.
        if (isLibrarySchema(value))
          throw schemaError(
            'invalid-schema',
            schema.pointer,
            `lists "${keyword}" outside any object type. Wrap the fields in one, such as z.object().`,
          );
        if (isKeyword(keyword)) break;
        if (looksLikeKeyword(keyword, value) || looksLikeData(keyword, raw)) this.unchecked.push(keyword);
    }
  }

  private readProperties(entries: [string, unknown][]): void {
    const properties = new Map<string, Schema>();
    for (const [name, value] of entries) {
      properties.set(name, this.child('properties', value, name));
      // Draft 3 marks a required property in its own schema.
      if ((value as JsonObject).required === true) this.require([name]);
    }
    this.schema.properties = properties;
  }

  private require(names: readonly string[]): void {
    this.schema.required = [...new Set([...(this.schema.required ?? []), ...names])];
  }

  private readDependencies(keyword: string, entries: [string, unknown][]): void {
    const required = new Map(this.schema.dependentRequired);
    const schemas = new Map(this.schema.dependentSchemas);
    for (const [name, value] of entries) {
      const isList =
        keyword === 'dependentRequired' ||
        (keyword === 'dependencies' && (Array.isArray(value) || typeof value === 'string'));
      if (isList) required.set(name, [...(required.get(name) ?? []), ...this.names(keyword, [value].flat())]);
      else if (schemas.has(name)) this.expect(keyword, value, false, `merged with the other dependency on "${name}"`);
      else schemas.set(name, this.child(keyword, value, name));
    }
    if (required.size > 0) this.schema.dependentRequired = required;
    if (schemas.size > 0) this.schema.dependentSchemas = schemas;
  }

  /** OpenAPI 3.0 adds null to a type with `nullable`. */
  private types(value: unknown): Schema['type'] {
    const types = [value].flat().flatMap(typesNamed) as NonNullable<Schema['type']>;
    this.expect(
      'type',
      value,
      types.every((type) => TYPES.includes(type)),
      `one of ${TYPES.join(', ')}, or a list of them`,
    );
    return this.raw.nullable === true ? [...types, 'null'] : types;
  }

  private values(keyword: string, values: unknown[]): Map<string, unknown> {
    if (isDeeperThan(values, LIMITS.maskDepth))
      throw schemaError(
        'limit-exceeded',
        this.schema.pointer,
        `has a value in "${keyword}" that is nested over ${LIMITS.maskDepth} deep. Flatten it.`,
      );
    this.expect(keyword, values, values.every(isJson), 'made of JSON values');
    return new Map(values.map((value) => [canonical(value), value]));
  }

  private pattern(keyword: string, source: unknown): Pattern {
    this.expect(keyword, source, typeof source === 'string', 'a string');
    try {
      return patternOf(source as string);
    } catch (error) {
      throw schemaError(
        'invalid-schema',
        this.schema.pointer,
        `has a "${keyword}" that JavaScript cannot read (${messageOf(error)}). Write it in ECMA-262 syntax, as for the u flag.`,
      );
    }
  }

  private child(keyword: string, value: unknown, key?: string | number): Schema {
    const pointer = `${this.schema.pointer}/${keyword}`;
    return this.subschema(value, key === undefined ? pointer : childPointer(pointer, key));
  }

  private children(keyword: string, value: unknown): Schema[] {
    return Array.from(this.list(keyword, value), (item, index) => this.child(keyword, item, index));
  }

  private number(keyword: string, value: unknown): number {
    return this.expect(keyword, value, Number.isFinite(value), 'a number');
  }

  private list(keyword: string, value: unknown): unknown[] {
    return this.expect(keyword, value, Array.isArray(value), 'a list');
  }

  private names(keyword: string, value: unknown): string[] {
    return this.expect(
      keyword,
      value,
      Array.isArray(value) && value.every((name) => typeof name === 'string'),
      'a list of property names',
    );
  }

  private entries(keyword: string, value: unknown): [string, unknown][] {
    return Object.entries(this.expect<JsonObject>(keyword, value, isObject(value), 'an object')).filter(
      ([, entry]) => entry !== undefined,
    );
  }

  private expect<Value>(keyword: string, value: unknown, isRight: boolean, expected: string): Value {
    if (isRight) return value as Value;
    const shown = typeof value === 'object' ? '' : ` of ${typeof value === 'string' ? `"${value}"` : String(value)}`;
    throw schemaError(
      'invalid-schema',
      this.schema.pointer,
      `has a wrong "${keyword}"${shown}. It must be ${expected}.`,
    );
  }
}

function isJson(value: unknown): boolean {
  const type = value instanceof Date ? undefined : typeOf(value);
  return type === 'array' || type === 'object' ? Object.values(value as object).every(isJson) : type !== undefined;
}
