/** The checks of tools that do not look into their schemas, and so need little code. */
import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { checkToolFields, type Tool, type Tools } from './tool.js';

const TOOL_FIELDS = 'Declare it as tool({ description, input, execute }).';

export function listTools(tools: Tools): [name: string, tool: Tool][] {
  if (typeof tools !== 'object' || Array.isArray(tools) || tools instanceof Map) {
    throw new ToolmaskError('invalid-option', '`tools` must be an object with a tool under each name.');
  }
  const entries = Object.entries(tools);
  if (entries.length > LIMITS.tools) {
    throw new ToolmaskError('limit-exceeded', `There are ${entries.length} tools. Offer at most ${LIMITS.tools}.`);
  }
  return entries;
}

export function checkDeclaration(name: string, tool: Tool): void {
  const invalid = (message: string): ToolmaskError => new ToolmaskError('invalid-tool', message);
  if (name.length > LIMITS.toolName) {
    throw new ToolmaskError('limit-exceeded', `A name may have at most ${LIMITS.toolName} characters.`);
  }
  if (!name || name !== name.trim() || /[\p{Cc}\p{Cs}]/u.test(name)) {
    throw invalid('A name must not be empty, start or end with a space, or hold control characters.');
  }
  if (typeof tool !== 'object' || tool === null) throw invalid(`It is not an object. ${TOOL_FIELDS}`);
  checkToolFields(tool);
}

/** Copies an error, and names in it the tool that is at fault. */
export function blame(tool: string, error: ToolmaskError): ToolmaskError {
  const { code, message, pointer, cause } = error;
  return new ToolmaskError(code, `Tool ${JSON.stringify(tool.slice(0, LIMITS.toolName))}: ${message}`, {
    tool,
    pointer,
    cause,
  });
}

/** Does some work on a tool, and names that tool in any error. */
export function blamingTool<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof ToolmaskError ? blame(name, error) : error;
  }
}
