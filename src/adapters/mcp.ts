import { ToolmaskError } from '../errors.js';
import type { Tool } from '../plan/tool.js';

interface ListedTool {
  name: string;
  description?: string;
  inputSchema: { [keyword: string]: unknown };
}

interface ContentBlock {
  type: string;
  text?: string;
  uri?: string;
  mimeType?: string;
  resource?: { uri: string; text?: string };
}

interface CallResult {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** What is needed of a connected `Client` from `@modelcontextprotocol/sdk`. */
interface McpClient {
  listTools(
    params?: { cursor?: string },
    options?: { signal?: AbortSignal },
  ): Promise<{ tools: ListedTool[]; nextCursor?: string }>;
  callTool(
    params: { name: string; arguments?: Record<string, unknown> },
    resultSchema?: undefined,
    options?: { signal?: AbortSignal },
  ): Promise<object>;
}

/** All of an MCP server's tools, by name, as the `tools` of a chat. */
export async function mcpTools(
  client: McpClient,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Record<string, Tool<Record<string, unknown>>>> {
  const tools = new Map<string, Tool<Record<string, unknown>>>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor }, { signal });
    for (const listed of page.tools) tools.set(listed.name, toTool(client, listed));
    cursor = page.nextCursor;
    if (cursor && cursors.has(cursor)) {
      throw new ToolmaskError(
        'invalid-tool',
        `The MCP server's list of tools never ends: it repeats the cursor "${cursor}".`,
      );
    }
    if (cursor) cursors.add(cursor);
  } while (cursor);
  return Object.fromEntries(tools);
}

function toTool(client: McpClient, { name, description, inputSchema }: ListedTool): Tool<Record<string, unknown>> {
  return {
    description,
    input: inputSchema,
    async execute(input, { signal }) {
      const result: CallResult = await client.callTool({ name, arguments: input }, undefined, { signal });
      const { content = [], structuredContent, isError } = result;
      const text = content.map(textOf).join('\n');
      if (!isError) return text || (structuredContent ?? text);
      throw new Error(text || JSON.stringify(structuredContent) || 'The tool failed and gave no reason.', {
        cause: result,
      });
    },
  };
}

/** Binary data would fill the context with base64, so the model is told only that it is there. */
function textOf({ type, text, uri, mimeType, resource }: ContentBlock): string {
  return text ?? resource?.text ?? `[${type}: ${uri ?? resource?.uri ?? mimeType}]`;
}
