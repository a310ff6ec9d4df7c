/** A field's values on their way into a history, and out again. */
import { messageOf, ToolmaskError } from '../errors.js';
import { blame } from '../plan/tools/check-tools.js';
import { canonical, childPointer } from '../schema/json.js';
import type { KeptValue } from '../template/filled-fields.js';
import type { Awaitable, NamedField } from './field.js';

export function fieldError(tool: string, { name }: NamedField, error: ToolmaskError): ToolmaskError {
  const { code, message, cause } = error;
  return blame(
    tool,
    new ToolmaskError(code, `Field "${name}": ${message}`, { pointer: childPointer('', name), cause }),
  );
}

/** Runs code that is or calls the app's, and names the field in any error. */
export async function blamingField<Result>(
  tool: string,
  field: NamedField,
  work: () => Awaitable<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof ToolmaskError) throw fieldError(tool, field, cause);
    const problem = `One of its functions threw: ${messageOf(cause)}`;
    throw fieldError(tool, field, new ToolmaskError('callback-failed', problem, { cause }));
  }
}

export function keep(field: NamedField, value: unknown): KeptValue {
  const id = field.id ? field.id(value) : value;
  if (canonical(JSON.parse(JSON.stringify(id) ?? 'null')) !== canonical(id) || hasClass(id)) {
    throw new ToolmaskError('invalid-tool', 'Its value is not plain JSON, so it needs `id` and `byIds`.');
  }
  return { id, label: field.label?.(value) ?? (typeof value === 'string' ? value : JSON.stringify(value)) };
}

const hasClass = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  !Array.isArray(value) &&
  Object.getPrototypeOf(value) !== Object.prototype;

/** The values as they are now, with undefined for each that is gone. */
export async function restore(
  tool: string,
  field: NamedField,
  kept: readonly KeptValue[],
): Promise<readonly unknown[]> {
  const ids = kept.map(({ id }) => id);
  return blamingField(tool, field, () => field.byIds?.(ids) ?? ids);
}

export const isSameValue = (one: KeptValue, other: KeptValue): boolean => canonical(one.id) === canonical(other.id);

export const distinct = (values: readonly KeptValue[]): KeptValue[] => [
  ...new Map(values.map((value) => [canonical(value.id), value])).values(),
];

/** A copy that can be stored. An item that JSON cannot hold, such as one that contains itself, is its id and label. */
export function copyOf(value: unknown, kept: KeptValue): unknown {
  try {
    return JSON.parse(JSON.stringify(value));
  } catch {
    return kept;
  }
}
