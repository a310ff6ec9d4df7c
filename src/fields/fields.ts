import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { ToolmaskError } from '../errors.js';
import type { SchemaOutput, SchemaRaw } from '../plan/tools/schema-type.js';
import { isObject } from '../schema/json.js';
import { isLibrarySchema, type SchemaInput } from '../schema/libraries/to-json-schema.js';
import type { FilledFields } from '../template/filled-fields.js';
import { mergedAnswer, plainAnswer } from './answer.js';
import type { Field, NamedField, OwnFieldSet } from './field.js';
import { fillFromArguments, fillNamed } from './fill.js';
import { Form, type Written } from './form.js';
import { narrow } from './mask.js';
import { type Member, schemaOf, validateMembers } from './members.js';
import { mendQuotes } from './quote-bounds.js';
import { weigh } from './routing/evidence.js';
import { split } from './routing/split.js';
import { fillUnnamed } from './unnamed.js';
import { fieldError, restore } from './values.js';

export type Members = Readonly<Record<string, Field | SchemaInput>>;

type OutputOf<Of> =
  Of extends Field<infer Output, infer Optional>
    ? Output | (true extends Optional ? undefined : never)
    : SchemaOutput<Of>;

/** Makes the keys optional whose values may be undefined. */
type WithOptionals<Values> = {
  -readonly [Key in keyof Values as undefined extends Values[Key] ? never : Key]: Values[Key];
} & { -readonly [Key in keyof Values as undefined extends Values[Key] ? Key : never]?: Values[Key] } extends infer Both
  ? { [Key in keyof Both]: Both[Key] }
  : never;

/** What the handler gets. */
export type FieldsOutput<Of extends Members> = WithOptionals<{ [Key in keyof Of]: OutputOf<Of[Key]> }>;

/** What the model writes: words for each field. */
export type FieldsInput<Of extends Members> = WithOptionals<{
  [Key in keyof Of]: Of[Key] extends Field<infer Output>
    ? (Output extends readonly unknown[] ? string[] : string) | undefined
    : SchemaRaw<Of[Key]>;
}>;

/** A tool's `input`. */
export interface Fields<Of extends Members = Members> {
  readonly '~standard': StandardSchemaV1.Props<FieldsInput<Of>, FieldsOutput<Of>> &
    StandardJSONSchemaV1.Props<FieldsInput<Of>, FieldsOutput<Of>>;
  /** The code that a chat fills the fields with. */
  readonly '~fields': object;
}

/**
 * A tool's input whose values come from the user's words, so that the model cannot make one up. A member is a field, or
 * any schema.
 *
 * @example
 * const bookTable = tool({
 *   input: fields({ guest: pick(() => guests, { label: (guest) => guest.name }), day: day(), people: number() }),
 *   execute: ({ guest, day, people }) => bookings.add(guest.id, day, people),
 * });
 */
export function fields<const Of extends Members>(declared: Of): Fields<Of> {
  if (!isObject(declared) || '~standard' in declared) {
    throw new ToolmaskError('invalid-option', '`fields` takes an object with a field or a schema under each name.');
  }
  const members = Object.entries(declared).map(([name, member]) => memberOf(name, member));
  const named = members.flatMap(({ field }) => field ?? []);
  const set: OwnFieldSet = {
    named,
    size: members.length,
    routing: { weigh, split },
    schema: (use) => schemaOf(members, use),
    narrow: async (node, scene) => narrow(node, await Form.start(named, scene)),
    async fill(written, scene) {
      const form = await mendQuotes(await fillNamed(named, written, scene), written);
      return (await fillUnnamed(form)).finish(written);
    },
    adopt: async (written, scene) => (await fillFromArguments(named, written, scene)).finish(written),
    answer: (asked, scene) => plainAnswer(named, asked, scene),
    merge: (asked, written, scene) => mergedAnswer(named, asked, written, scene),
    values: (filled, tool) => valuesOf(named, filled, tool),
  };
  const shown = () => set.schema('shown') as Record<string, unknown>;
  return {
    '~fields': set,
    '~standard': {
      version: 1,
      vendor: 'toolmask',
      validate: (input) => validateMembers(members, input as Written) as Promise<{ value: FieldsOutput<Of> }>,
      jsonSchema: { input: shown, output: shown },
    },
  };
}

function memberOf(name: string, member: Field | SchemaInput): Member {
  if (isObject(member) && '~field' in member)
    return { name, field: { ...(member['~field'] as Field['~field']), name } };
  const invalid = (problem: string) => new ToolmaskError('invalid-option', `Field "${name}": ${problem}`);
  if (isObject(member) && '~fields' in member)
    throw invalid('`fields` cannot be nested. Put its members beside this one.');
  if (isObject(member) || isLibrarySchema(member)) return { name, schema: member as SchemaInput };
  throw invalid('It must be a field, such as `day()`, or a schema.');
}

async function valuesOf(named: readonly NamedField[], filled: FilledFields, tool: string): Promise<Written> {
  const entries: [string, unknown][] = [];
  for (const field of named) {
    const kept = filled.values[field.name];
    const fail = (problem: string) => fieldError(tool, field, new ToolmaskError('invalid-input', problem));
    if (!kept && !field.optional) throw fail('The stored call has no value for it. Deny the call.');
    if (!kept) continue;
    const values = await restore(tool, field, kept);
    const gone = kept.find((_, at) => values[at] === undefined);
    if (gone) throw fail(`${JSON.stringify(gone.label)} is gone, so the call cannot run. Deny it.`);
    entries.push([field.name, field.many ? values : values[0]]);
  }
  return Object.fromEntries(entries);
}
