/**
 * The way into this folder. A schema goes through four stages:
 *
 * 1. read/ checks the document, resolves its references and puts every draft in the same terms.
 * 2. merge/ works `allOf`, unions, conditions and negations into plain alternatives.
 * 3. normal-form/ makes a graph of those, which is what a mask is compiled from.
 * 4. Pruning takes out what no value fits, and lists the keywords that the mask must leave to the validator.
 *
 * The validator (validate.ts) works from the result of the first stage, so it checks every keyword.
 */
import { isObject } from './json.js';
import { withAllowance } from './language/allowance.js';
import type { JsonSchema } from './libraries/to-json-schema.js';
import { undeclaredKeys } from './normal-form/admits.js';
import type { ReportEntry, ValueNode } from './normal-form/normal-form.js';
import { type NormaliseOptions, normalise } from './normal-form/normalise.js';
import { prune } from './normal-form/prune.js';
import { readSchema } from './read/read-schema.js';
import { schemaError } from './schema.js';
import { type Violation, validate } from './validate.js';

interface Analysis {
  readonly node: ValueNode;
  readonly report: ReportEntry[];
  validate(value: unknown): Violation[];
}

/** Turns a JSON Schema of any draft into its normal form, its report and its validator. */
export function analyseSchema(document: JsonSchema, options: NormaliseOptions): Analysis {
  const { schema, unchecked } = readSchema(document);
  const node = withAllowance((allowance) => {
    const normal = normalise(schema, options);
    if (allowance.testing >= 0) return normal;
    throw schemaError(
      'limit-exceeded',
      '',
      'has a pattern that takes too long on its own keys or values. Simplify it.',
    );
  });
  return {
    node,
    report: [...prune(node), ...unchecked],
    validate(value) {
      const violations = validate(schema, value);
      if (violations.length > 0) return violations;
      if (options.toolInput && !isObject(value)) return [{ pointer: '', keyword: 'type', message: 'must be object' }];
      return options.undeclaredKeys === 'allow' ? [] : undeclaredKeys(node, value);
    },
  };
}
