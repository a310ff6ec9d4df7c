import { ToolmaskError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { isDeeperThan, isObject, type JsonObject } from '../schema/json.js';
import type { ToolCall } from './messages.js';

/** A stored call's input, or undefined if its arguments are not a JSON object. */
export function parsedInput({ function: { arguments: written } }: ToolCall): JsonObject | undefined {
  try {
    const input: unknown = typeof written === 'string' ? JSON.parse(written.trim() || '{}') : (written ?? {});
    return isObject(input) && !isDeeperThan(input, LIMITS.valueDepth) ? input : undefined;
  } catch {
    return undefined;
  }
}

/** The same, for a call that cannot do without one. */
export function inputOf(call: ToolCall): JsonObject {
  const input = parsedInput(call);
  if (input) return input;
  const { name } = call.function;
  const message = `The history has a call to "${name}" whose arguments are not a JSON object, or nest too deep. Mend or remove it.`;
  throw new ToolmaskError('invalid-message', message, { tool: name });
}
