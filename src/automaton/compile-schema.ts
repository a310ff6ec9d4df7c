import type { Automaton } from '../mask/layout.js';
import { checkOptions, oneOf } from '../options.js';
import { analyseSchema } from '../schema/analyse.js';
import { type SchemaInput, toJsonSchema } from '../schema/libraries/to-json-schema.js';
import type { ReportEntry } from '../schema/normal-form/normal-form.js';
import type { Violation } from '../schema/validate.js';
import { compileGrammar } from './compile/compile-grammar.js';
import { JSON_SYNTAX, value } from './grammar.js';
import { rememberGrammar } from './grammar-sources.js';

export interface CompileSchemaOptions {
  /** `'allow'` is the specification. With `'forbid'`, an object that declares keys and says nothing of others is closed. */
  readonly undeclaredKeys?: 'allow' | 'forbid';
}

export interface CompiledSchema {
  readonly automaton: Automaton;
  /** All that the mask leaves to the validator, and what nothing checks. */
  readonly report: readonly ReportEntry[];
  /** Empty if the value is valid. */
  validate(value: unknown): Violation[];
}

/**
 * Compiles the schema of one JSON value to an automaton for `createMatcher`, and to a validator.
 *
 * @example
 * const { automaton, report, validate } = compileSchema({ type: 'integer', minimum: 1 });
 * validate(0); // [{ pointer: '', keyword: 'minimum', message: 'must be at least 1' }]
 */
export function compileSchema(schema: SchemaInput, options?: CompileSchemaOptions): CompiledSchema {
  const { undeclaredKeys = 'allow' } = checkOptions(options, { undeclaredKeys: oneOf('allow', 'forbid') });
  const { node, report, validate } = analyseSchema(toJsonSchema(schema, 'checked'), { undeclaredKeys });
  const grammar = value(node, { ...JSON_SYNTAX, verbatim: true });
  const automaton = compileGrammar(grammar);
  rememberGrammar(automaton, grammar, report);
  return { automaton, report, validate };
}
