import { ToolmaskError } from '../../errors.js';
import type { PartialValue } from '../../formats/read/partial-value.js';
import type { Scalar } from '../../mask/layout.js';
import type { PreparedSchema } from '../tools/prepared-schema.js';

/** What a model meant to write where the mask allowed nothing like it. Its turn ended there. */
export interface UnmetValue {
  /** Whether it is a tool's name, and not a value. */
  readonly isName: boolean;
  readonly value: Scalar;
  /** Whether the value is allowed, but does not seem to be the one that the user asked for. */
  readonly isDoubted?: boolean;
  /** The few allowed values that fit better, if any do. */
  readonly closest?: readonly string[];
}

/** The user's latest words, and those that describe the tools and so say nothing of which item is meant. */
export interface UserRequest {
  readonly text: string;
  readonly aboutTools: string;
  /** Whether the model has been told once that its turn was at fault. */
  readonly isRetry?: boolean;
}

/** The input as far as the model got, with the value that it meant, and an error that says what is allowed there. */
export function explainUnmet(
  partial: PartialValue,
  schema: PreparedSchema,
  { value, isDoubted }: UnmetValue,
  tool?: string,
): { input: unknown; error: ToolmaskError } {
  const { pointer } = partial;
  const input = partial.with(value);
  const problems = schema.validate(input);
  // Within a union, the validator blames the union.
  const problem =
    problems.find((each) => each.pointer === pointer) ?? problems.find(({ keyword }) => keyword.endsWith('Of'));
  const shown = JSON.stringify(value);
  const allowed = problem ? ` It ${problem.message}.` : '';
  const message = isDoubted
    ? `The user did not ask for ${shown}.`
    : `${shown} is not allowed${pointer && ` for ${pointer}`}.${allowed}`;
  return { input, error: new ToolmaskError('invalid-input', message, { tool, pointer }) };
}
