import { ToolmaskError } from '../errors.js';
import { analyseSchema } from '../schema/analyse.js';
import { type JsonSchema, type SchemaInput, toJsonSchema } from '../schema/input.js';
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

const prepared = { tool: new WeakMap<object, PreparedSchema>(), object: new WeakMap<object, PreparedSchema>() };

/** Analyses a tool's input or an object's schema, once for each schema object. */
export function prepareSchema(input: SchemaInput, use: 'tool' | 'object'): PreparedSchema {
  const known = prepared[use].get(input as object);
  if (known) return known;
  const schema = prepare(toJsonSchema(input), use);
  if (typeof input !== 'boolean') prepared[use].set(input, schema);
  return schema;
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
      const list = problems.map(({ pointer, message }) => (pointer ? `${pointer}: ${message}` : message)).join('; ');
      const { pointer } = problems[0];
      return new ToolmaskError('invalid-input', `${subject} does not fit its schema. ${list}`, { tool, pointer });
    },
  };
}
