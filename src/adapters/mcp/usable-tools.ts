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

/** A listing as a tool. `isRisky` says whether it needs approval if the app does not, and `fault` why it cannot be used. */
interface Offer<Listing> {
  readonly listing: Listing;
  readonly tool: McpTool;
  readonly isRisky: boolean;
  readonly fault?: ToolmaskError;
}

/** The tools that a chat can use, by name, each with the `needsApproval` that the app wants for it. */
export async function usableTools<Listing extends { name: string }>(
  offers: readonly Offer<Listing>[],
  { needsApproval, onSkip = skipWithWarning }: ListedToolOptions<Listing>,
): Promise<Record<string, McpTool>> {
  const tools = new Map<string, McpTool>();
  for (const { listing, tool, isRisky, fault: known } of offers) {
    const { name } = listing;
    const fault = tools.has(name)
      ? unusable(name, 'An earlier tool has its name.')
      : (known ?? faultOfTool(name, tool));
    if (fault) {
      onSkip(name, fault);
      continue;
    }
    const wish = typeof needsApproval === 'function' ? await needsApproval(listing) : needsApproval;
    tools.set(name, { ...tool, needsApproval: wish ?? isRisky });
  }
  return Object.fromEntries(tools);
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

function skipWithWarning(_name: string, error: ToolmaskError): void {
  console.warn(`toolmask left out a tool. ${error.message}`);
}
