import { isObject } from '../../schema/json.js';

/**
 * A replacer for `JSON.stringify`, which by itself would throw on a bigint, write NaN as `null`, and write most
 * built-in objects as `{}`, as if they were empty.
 */
function jsonForm(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof Error || value instanceof RegExp) return String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (!isObject(value) || (!ArrayBuffer.isView(value) && Object.keys(value).length > 0)) return value;
  if (value instanceof Map && [...value.keys()].every((key) => typeof key === 'string')) {
    return Object.fromEntries(value);
  }
  if (Symbol.iterator in value) return [...(value as Iterable<unknown>)];
  // An object whose content cannot be read here, such as a Response or a promise, is at least named.
  return Symbol.toStringTag in value ? String(value) : value;
}

/** A value as the model reads it. */
export const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value, jsonForm) ?? 'null');
