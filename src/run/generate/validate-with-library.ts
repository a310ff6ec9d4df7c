import type { StandardSchemaV1 } from '@standard-schema/spec';
import { messageOf, ToolmaskError } from '../../errors.js';
import { childPointer } from '../../schema/json.js';
import { withBoundedPatterns } from '../../schema/libraries/bounded-patterns.js';

type LibraryVerdict = { value: unknown; error?: undefined } | { error: ToolmaskError };

function pointerOf({ path = [] }: StandardSchemaV1.Issue): string {
  const keys = Array.from(path, (segment) => String(typeof segment === 'object' ? segment.key : segment));
  return keys.reduce(childPointer, '');
}

/**
 * Gives a value that fits the JSON Schema to the schema library's own `validate`, for the refinements, defaults and
 * transforms that JSON Schema cannot express. A plain JSON Schema has none.
 */
export async function validateWithLibrary(schema: unknown, value: unknown, tool?: string): Promise<LibraryVerdict> {
  const standard = (schema as Partial<StandardSchemaV1> | undefined)?.['~standard'];
  if (!standard?.validate) return { value };
  try {
    const result = await withBoundedPatterns(schema as object, () => standard.validate(value));
    if (!result.issues) return { value: result.value };
    const problems = Array.from(result.issues, (issue) => ({ pointer: pointerOf(issue), text: issue.message }));
    const message = problems.map(({ pointer, text }, index) => (index && pointer ? `${pointer}: ${text}` : text));
    return { error: new ToolmaskError('invalid-input', message.join('; '), { tool, pointer: problems[0]?.pointer }) };
  } catch (cause) {
    // Transforms such as `new URL(text)` refuse a value by throwing.
    return { error: new ToolmaskError('invalid-input', messageOf(cause), { tool, pointer: '', cause }) };
  }
}
