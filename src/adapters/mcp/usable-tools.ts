/**
 * What `mcpTools` and `pageTools` share. Their tools are declared by others, so the app cannot mend a bad one. A tool
 * that a chat cannot use is therefore left out, since it would fail every turn.
 */

import { ToolmaskError } from '../../errors.js';
import { BOOLEAN, either, FUNCTION, type Rules } from '../../options.js';
import { checkTools } from '../../plan/tools/planned-tool.js';
import type { Tool } from '../../plan/tools/tool.js';

/** A tool of an MCP server's or of the page's. Its input is known only at run time. */
export type McpTool = Tool<Record<string, unknown>>;

/** The options that `mcpTools` and `pageTools` share. `Listing` is a tool as the server or the page lists it. */
export interface ListedToolOptions<Listing> {
  /**
   * For all tools, or for each by a function of its listing. Where this is or gives `undefined`, a tool needs approval
   * unless its annotations say that it only reads, or a server's say `destructiveHint: false`.
   */
  needsApproval?: boolean | ((tool: Listing) => McpTool['needsApproval'] | PromiseLike<McpTool['needsApproval']>);
  /** Hears of each tool that is left out, and why. The default writes a warning to the console. */
  onSkip?: (name: string, error: ToolmaskError) => void;
}

export const LISTED_TOOL_RULES: Rules<ListedToolOptions<never>> = {
  needsApproval: either(BOOLEAN, FUNCTION),
  onSkip: FUNCTION,
};

/** The tool with the `needsApproval` that the app wants for it. If the app does not say, `isRisky` decides. */
export async function withApproval<Listing>(
  tool: McpTool,
  listing: Listing,
  { needsApproval }: ListedToolOptions<Listing>,
  isRisky: boolean,
): Promise<McpTool> {
  const wish = typeof needsApproval === 'function' ? await needsApproval(listing) : needsApproval;
  return { ...tool, needsApproval: wish ?? isRisky };
}

/** Why a chat would refuse this tool, if it would. */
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
