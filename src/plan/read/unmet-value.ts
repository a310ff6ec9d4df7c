import { ToolmaskError } from '../../errors.js';
import type { PartialValue } from '../../formats/read/partial-value.js';
import type { Scalar } from '../../mask/layout.js';
import type { PreparedSchema } from '../tools/prepared-schema.js';

/** What a model meant to write where the mask allowed nothing like it. Its turn ended there. */
export interface UnmetValue {
  /** Whether it is a tool's name, and not a value. */
  readonly isName: boolean;
  readonly value: Scalar;
  /** The few allowed values that fit better, if any do. */
  readonly closest?: readonly string[];
}

/** The input as far as the model got, with the value that it meant, and an error that says what is allowed there. */
export function explainUnmet(
  partial: PartialValue,
  schema: PreparedSchema,
  { value }: UnmetValue,
  tool?: string,
): { input: unknown; error: ToolmaskError } {
  const { pointer } = partial;
  const input = partial.with(value);
  const problems = schema.validate(input);
  // Within a union, the validator blames the union.
  const problem =
    problems.find((each) => each.pointer === pointer) ?? problems.find(({ keyword }) => keyword.endsWith('Of'));
  const allowed = problem ? ` It ${problem.message}.` : '';
  const message = `${JSON.stringify(value)} is not allowed${pointer && ` for ${pointer}`}.${allowed}`;
  return { input, error: new ToolmaskError('invalid-input', message, { tool, pointer }) };
}
