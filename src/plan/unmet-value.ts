import { ToolmaskError } from '../errors.js';
import type { Draft } from '../formats/read/draft.js';
import type { Scalar } from '../mask/layout.js';
import type { PreparedSchema } from './prepared-schema.js';

/** What a model meant to write where the mask allowed nothing like it. Its turn ended there. */
export interface Unmet {
  /** Whether it is a tool's name, and not a value. */
  readonly isName: boolean;
  readonly value: Scalar;
}

/** The input as far as the model got, with the value that it meant, and an error that says what is allowed there. */
export function explainUnmet(
  draft: Draft,
  schema: PreparedSchema,
  value: Scalar,
  tool?: string,
): { input: unknown; error: ToolmaskError } {
  const { pointer } = draft;
  const input = draft.with(value);
  const problems = schema.validate(input);
  // Within a union, the validator blames the union.
  const problem =
    problems.find((each) => each.pointer === pointer) ?? problems.find(({ keyword }) => keyword.endsWith('Of'));
  const message = `${JSON.stringify(value)} is not allowed${pointer && ` for ${pointer}`}.`;
  const advice = problem ? ` It ${problem.message}.` : '';
  return { input, error: new ToolmaskError('invalid-input', message + advice, { tool, pointer }) };
}
