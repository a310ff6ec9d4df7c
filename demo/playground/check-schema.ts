import { type CompiledSchema, compileSchema } from 'toolmask/core';
import { messageOf } from '../ui/format.js';

export type Schema = Parameters<typeof compileSchema>[0];

type CheckedSchema = { schema: Schema; report: CompiledSchema['report']; problem?: undefined } | { problem: string };

/** The same rule for undeclared keys as `generateObject` has. */
const compile = (schema: Schema): CompiledSchema => compileSchema(schema, { undeclaredKeys: 'forbid' });

const ANY_VALUE = JSON.stringify(compile({}).automaton);

/** Compiles what the user has typed, or says why it will not do. */
export function checkSchema(text: string): CheckedSchema {
  try {
    const schema: Schema = JSON.parse(text);
    const { report, automaton } = compile(schema);
    if (report.every(({ unchecked }) => unchecked) && JSON.stringify(automaton) === ANY_VALUE) {
      return {
        problem:
          'This allows any value, so there is nothing to enforce. It may be data and not a schema: a schema has keywords such as "type" and "properties".',
      };
    }
    return { schema, report };
  } catch (error) {
    return { problem: error instanceof SyntaxError ? `This is not JSON. ${error.message}` : messageOf(error) };
  }
}
