import { ToolmaskError } from '../errors.js';
import { analyseSchema } from '../schema/analyse.js';
import { type JsonSchema, type SchemaInput, toJsonSchema } from '../schema/input.js';
import { isObject } from '../schema/json.js';
import type { ReportEntry, ValueNode } from '../schema/normal-form.js';

export interface PreparedSchema {
  /** The schema as the prompt shows it. */
  readonly shown: Record<string, unknown>;
  readonly node: ValueNode;
  readonly report: readonly ReportEntry[];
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
  const schema = prepare(toJsonSchema(input), use);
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

function prepare(schema: JsonSchema, use: 'tool' | 'object'): PreparedSchema {
  const { node, report, validate } = analyseSchema(schema, { undeclaredKeys: 'forbid', toolInput: use === 'tool' });
  // The draft's URL would only cost tokens.
  const { $schema: _, ...shown } = typeof schema === 'boolean' ? {} : schema;
  return {
    shown,
    node,
    report,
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
