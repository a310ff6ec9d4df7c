import { messageOf, ToolmaskError } from '../../errors.js';
import { analyseSchema } from '../../schema/analyse.js';
import { isObject } from '../../schema/json.js';
import { type SchemaInput, toJsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { ReportEntry, ValueNode } from '../../schema/normal-form/normal-form.js';
import type { Violation } from '../../schema/validate.js';
import { fieldSetOf } from './field-set.js';
import { leanSchema } from './lean-schema.js';

export interface PreparedSchema {
  /** The schema as the prompt shows it. */
  readonly shown: Record<string, unknown>;
  readonly node: ValueNode;
  readonly report: readonly ReportEntry[];
  validate(value: unknown): Violation[];
  /** The error for a value that does not fit. */
  check(value: unknown, tool?: string): ToolmaskError | undefined;
}

/** Enough for the model to mend its input, without flooding a retry's prompt. */
const PROBLEMS_SHOWN = 5;

interface Remembered {
  readonly text: string | undefined;
  readonly schema: PreparedSchema;
}

const prepared = { tool: new WeakMap<object, Remembered>(), object: new WeakMap<object, Remembered>() };

/** Analyses a tool's input or an object's schema, once for each schema object as long as it is not edited. */
export function prepareSchema(input: SchemaInput, use: 'tool' | 'object'): PreparedSchema {
  const text = editableText(input);
  const known = prepared[use].get(input as object);
  if (known && known.text === text) return known.schema;
  const schema = prepare(input, use);
  if (typeof input !== 'boolean') prepared[use].set(input, { text, schema });
  return schema;
}

/** Apps edit a JSON Schema in place, say to update an enum. A schema library's objects never change. */
function editableText(input: SchemaInput): string | undefined {
  if (!isObject(input) || ('~standard' in input && !Object.hasOwn(input, '$schema'))) return undefined;
  try {
    return JSON.stringify(input);
  } catch {
    // The analysis says what is wrong with it.
    return undefined;
  }
}

function jsonText(schema: object): string {
  try {
    return JSON.stringify(schema);
  } catch (cause) {
    const problem = `The schema cannot be written as JSON (${messageOf(cause)}). If it contains itself, use $ref.`;
    throw new ToolmaskError('invalid-schema', problem, { cause });
  }
}

/** A lone surrogate is shown as U+FFFD, which every format can write, and not as an escape, which only some can. */
function wellFormed(schema: Record<string, unknown>): Record<string, unknown> {
  const text = jsonText(schema);
  const mended = text.replace(/\\(\\|ud[89a-f]..)/g, (whole, escaped) => (escaped === '\\' ? whole : '\ufffd'));
  return mended === text ? schema : JSON.parse(mended);
}

function prepare(input: SchemaInput, use: 'tool' | 'object'): PreparedSchema {
  const options = { undeclaredKeys: 'forbid', toolInput: use === 'tool' } as const;
  const fields = fieldSetOf(input);
  if (fields && use === 'object') {
    throw new ToolmaskError('invalid-schema', "`fields` is for a tool's input. Describe an object with a schema.");
  }
  const { node, report, validate } = analyseSchema(
    fields?.schema('checked') ?? toJsonSchema(input, 'checked'),
    options,
  );
  const schema = toJsonSchema(input, 'shown');
  return {
    shown: typeof schema === 'boolean' ? {} : wellFormed(leanSchema(schema)),
    node,
    report,
    validate,
    check(value, tool) {
      const problems = validate(value).slice(0, PROBLEMS_SHOWN);
      if (problems.length === 0) return undefined;
      const subject = tool === undefined ? 'The value' : `The input to "${tool}"`;
      const list = problems
        .map(({ pointer, message }) => (pointer ? `${pointer}: ${message}.` : `It ${message}.`))
        .join(' ');
      const { pointer } = problems[0];
      return new ToolmaskError('invalid-input', `${subject} does not fit its schema. ${list}`, { tool, pointer });
    },
  };
}
