// Tools that others have declared. One that a chat cannot use is left out, since it would fail every turn.
import { ToolmaskError } from '../../errors.js';
import { checkTools } from '../../plan/tools/planned-tool.js';
import type { Tool } from '../../plan/tools/tool.js';

export type McpTool = Tool<Record<string, unknown>>;
export type Approval = McpTool['needsApproval'];

export function faultOfTool(name: string, tool: McpTool): ToolmaskError | undefined {
  try {
    checkTools({ [name]: tool });
    return undefined;
  } catch (error) {
    if (error instanceof ToolmaskError) return error;
    throw error;
  }
}

export function unusable(tool: string, problem: string): ToolmaskError {
  return new ToolmaskError('invalid-tool', `Tool ${JSON.stringify(tool)}: ${problem}`, { tool });
}

export function skipWithWarning(_name: string, error: ToolmaskError): void {
  console.warn(`toolmask left out a tool. ${error.message}`);
}
