import type { ToolmaskError } from '../../errors.js';
import { checkOptions, type Rules, SIGNAL } from '../../options.js';
import { isObject } from '../../schema/json.js';
import { outputOrThrow } from './call-result.js';
import { callTool, type ListedTool, listAllTools, type McpClient, runsTasks } from './client.js';
import { LISTED_TOOL_RULES, type ListedToolOptions, type McpTool, unusable, usableTools } from './usable-tools.js';

export type { McpRequestOptions } from './client.js';
export { type PageTool, type PageToolsOptions, pageTools } from './page-tools.js';
export type { ListedToolOptions, McpTool } from './usable-tools.js';
export type { ListedTool, McpClient };

export interface McpOptions extends ListedToolOptions<ListedTool> {
  /** Stops the reading of the list. */
  signal?: AbortSignal;
  /** Milliseconds that a request may go without an answer or a report of progress. The client's default is 60,000. */
  timeout?: number;
}

const RULES: Rules<McpOptions> = {
  signal: SIGNAL,
  timeout: ['a number of milliseconds above 0, or Infinity', (value) => typeof value === 'number' && value > 0],
  ...LISTED_TOOL_RULES,
};

/**
 * Gives all of an MCP server's tools that a model can call, by name, as the `tools` of a chat.
 *
 * @example
 * await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', location.href)));
 * const chat = model.chat({ tools: await mcpTools(client) });
 */
export async function mcpTools(client: McpClient, options: McpOptions = {}): Promise<Record<string, McpTool>> {
  const { signal, timeout, ...others } = checkOptions(options, RULES);
  const listings = await listAllTools(client, { signal, timeout });
  for (const { name } of listings.filter((listing) => !isForModel(listing))) {
    // Nothing is amiss here, so only an app that asks is told.
    others.onSkip?.(name, unusable(name, "The server keeps it for its app's interface."));
  }
  const offers = listings.filter(isForModel).map((listing) => ({
    listing,
    tool: toTool(client, listing, timeout),
    isRisky: mayDestroy(listing),
    fault: faultOf(client, listing),
  }));
  return usableTools(offers, others);
}

/** In MCP, `readOnlyHint` defaults to false and `destructiveHint` to true. A tool that claims both is not trusted. */
function mayDestroy({ annotations }: ListedTool): boolean {
  return (annotations?.destructiveHint ?? annotations?.readOnlyHint !== true) !== false;
}

/** The MCP Apps extension lets a server keep a tool from the model. */
function isForModel({ _meta }: ListedTool): boolean {
  const visibility = isObject(_meta?.ui) ? _meta.ui.visibility : undefined;
  return !Array.isArray(visibility) || visibility.includes('model');
}

function toTool(client: McpClient, listed: ListedTool, timeout: number | undefined): McpTool {
  return {
    description: listed.description || listed.title || listed.annotations?.title,
    input: listed.inputSchema,
    annotations: listed.annotations,
    execute: async (input, { signal }) => outputOrThrow(await callTool(client, listed, input, { signal, timeout })),
  };
}

/** Why the tool could not be called. */
function faultOf(client: McpClient, { name, execution }: ListedTool): ToolmaskError | undefined {
  if (typeof name !== 'string') return unusable(String(name), 'It has no name.');
  if (execution?.taskSupport === 'required' && !runsTasks(client)) {
    return unusable(name, 'It must be called as a task, and the server does not offer tasks.');
  }
  return undefined;
}
