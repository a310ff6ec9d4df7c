import { ToolmaskError } from '../../errors.js';
import type { PartialValue } from '../../formats/read/partial-value.js';
import type { Scalar } from '../../mask/layout.js';
import type { PreparedSchema } from '../tools/prepared-schema.js';

/** What a model meant to write where the mask allowed nothing like it. Its turn ended there. */
export type UnmetValue =
  | {
      /** Whether it is a tool's name or a value. */
      readonly kind: 'name' | 'value';
      readonly value: Scalar | readonly Scalar[];
      /** The few allowed values that fit better, if any do. */
      readonly closest: readonly string[];
    }
  | { readonly kind: 'length'; readonly wanted: 'more' | 'fewer' };

/** Said of a text that fits its schema, and whose spelling had more than one reading. */
const UNCLEAR = ' Write it again, with each of its quotes and backslashes escaped.';

/** The input as far as the model got, with what it meant, and an error that says what is allowed there. */
export function explainUnmet(
  partial: PartialValue,
  schema: PreparedSchema,
  unmet: UnmetValue,
  tool?: string,
): { input: unknown; error: ToolmaskError } {
  function ruleAt(pointer: string, input: unknown): string {
    const problems = schema.validate(input);
    // Within a union, the validator blames the union.
    const problem =
      problems.find((each) => each.pointer === pointer) ?? problems.find(({ keyword }) => keyword.endsWith('Of'));
    return problem ? ` It ${problem.message}.` : '';
  }
  const fault = (pointer: string, subject: string, rule: string) =>
    new ToolmaskError('invalid-input', `${subject}${pointer && ` for ${pointer}`}.${rule}`, { tool, pointer });

  if (unmet.kind === 'length') {
    const { containerPointer: pointer } = partial;
    const isLong = unmet.wanted === 'more';
    const input = partial.with(isLong ? '…' : undefined);
    return { input, error: fault(pointer, `There are too ${isLong ? 'many' : 'few'} items`, ruleAt(pointer, input)) };
  }
  partial.reopen();
  const { pointer } = partial;
  const input = partial.with(unmet.value);
  const rule = ruleAt(pointer, input) || (/["'\\]/.test(String(unmet.value)) ? UNCLEAR : '');
  return { input, error: fault(pointer, `${JSON.stringify(unmet.value)} is not allowed`, rule) };
}
