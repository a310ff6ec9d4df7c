import { ToolmaskError } from '../../errors.js';
import type { PartialValue } from '../../formats/read/partial-value.js';
import type { Scalar } from '../../mask/layout.js';
import type { PreparedSchema } from '../tools/prepared-schema.js';

/** What a model meant to write where the mask allowed nothing like it. Its turn ended there. */
export type UnmetValue =
  | {
      /** A tool's name, a value, or a listed value that is allowed but does not seem to be what the user asked for. */
      readonly kind: 'name' | 'value' | 'unasked';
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
  const fault = (pointer: string, message: string) => new ToolmaskError('invalid-input', message, { tool, pointer });
  const at = (pointer: string): string => pointer && ` for ${pointer}`;

  if (unmet.kind === 'length') {
    const { containerPointer: pointer } = partial;
    const isLong = unmet.wanted === 'more';
    const input = partial.with(isLong ? '…' : undefined);
    return {
      input,
      error: fault(pointer, `There are too ${isLong ? 'many' : 'few'} items${at(pointer)}.${ruleAt(pointer, input)}`),
    };
  }
  partial.reopen();
  const { pointer } = partial;
  const input = partial.with(unmet.value);
  if (unmet.kind === 'unasked')
    return { input, error: fault(pointer, `The user did not ask for ${JSON.stringify(unmet.value)}.`) };
  const rule = ruleAt(pointer, input) || (/["'\\]/.test(String(unmet.value)) ? UNCLEAR : '');
  return { input, error: fault(pointer, `${JSON.stringify(unmet.value)} is not allowed${at(pointer)}.${rule}`) };
}
