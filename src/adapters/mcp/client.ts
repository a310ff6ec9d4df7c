/** The requests that `mcpTools` makes of a server, through a client of version 1 or 2 of the official SDK. */
import { ToolmaskError } from '../../errors.js';
import { canonical, isObject } from '../../schema/json.js';
import type { CallResult } from './call-result.js';
import { faultOfTool } from './usable-tools.js';

/** A tool as its server lists it. */
export interface ListedTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: { [keyword: string]: unknown };
  outputSchema?: { [keyword: string]: unknown };
  annotations?: {
    title?: string;
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  execution?: { taskSupport?: string };
  _meta?: { [key: string]: unknown };
}

export interface McpRequestOptions {
  signal?: AbortSignal;
  timeout?: number;
  resetTimeoutOnProgress?: boolean;
  onprogress?: () => void;
}

/** What is needed of a connected `Client` from `@modelcontextprotocol/sdk` or `@modelcontextprotocol/client`. */
export interface McpClient {
  listTools(
    params?: { cursor?: string },
    options?: McpRequestOptions,
  ): Promise<{ tools: ListedTool[]; nextCursor?: string }>;
  /** Version 1 takes its options third, and version 2 second. */
  callTool(params: { name: string; arguments?: Record<string, unknown> }, ...others: never[]): Promise<object>;
  request?(request: never, resultSchema: never, options?: McpRequestOptions): Promise<unknown>;
  getServerCapabilities?(): { tasks?: { requests?: { tools?: { call?: object } } } } | undefined;
}

type ToolPage = Awaited<ReturnType<McpClient['listTools']>>;

/** A longer delay overflows `setTimeout`, which then fires at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const INVALID_PARAMS = -32602;
/** Version 2's code. Version 1 has a number for it. */
const REQUEST_TIMEOUT = 'REQUEST_TIMEOUT';

/** A schema that hands a result over as the server sent it: Zod's for version 1, and a Standard Schema for version 2. */
const AS_SENT = {
  safeParse: (data: unknown) => ({ success: true, data }),
  '~standard': { version: 1, vendor: 'toolmask', validate: (value: unknown) => ({ value }) },
};

async function send<Result>(client: McpClient, method: string, params: object, options: McpRequestOptions = {}) {
  return (await client.request?.({ method, params } as never, AS_SENT as never, options)) as Result;
}

const codeOf = (error: unknown) => (error as { code?: unknown } | undefined)?.code;
const bounded = (timeout: number | undefined) => timeout && Math.min(timeout, LONGEST_TIMEOUT_MS);

/** The tools of every page. Some may be malformed. */
export async function listAllTools(client: McpClient, { signal, timeout }: McpRequestOptions): Promise<ListedTool[]> {
  const options = { signal, timeout: bounded(timeout) };
  const tools: ListedTool[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    // The specification lets a cursor be empty, so an empty one is followed. Some servers mean the end by it, and then
    // they refuse it or start over.
    const page = await listPage(client, cursor, options).catch((error): ToolPage => {
      if (cursor === '' && codeOf(error) === INVALID_PARAMS) return { tools: [] };
      throw error;
    });
    const isRepeated = (tool: ListedTool) =>
      tools.some((earlier) => earlier.name === tool.name && canonical(earlier) === canonical(tool));
    tools.push(...page.tools.filter((tool) => isObject(tool as unknown) && !isRepeated(tool)));
    const next = page.nextCursor;
    if (typeof next !== 'string' || (cursor === '' && cursors.has(next))) return tools;
    if (cursors.has(next)) {
      const problem = `The MCP server's list of tools never ends: it repeats the cursor "${next}".`;
      throw new ToolmaskError('invalid-tool', problem);
    }
    cursors.add(next);
    cursor = next;
  }
}

/**
 * `listTools` refuses a whole page for one malformed tool, and in version 2, where it follows the cursors itself, the
 * whole list for one refused cursor. The page is then asked for again, and taken as it comes.
 */
async function listPage(client: McpClient, cursor: string | undefined, options: McpRequestOptions): Promise<ToolPage> {
  try {
    return await client.listTools({ cursor }, options);
  } catch (error) {
    // Asking again would not help against any other of the protocol's own errors, or against a timeout.
    const code = codeOf(error);
    const isFinal = typeof code === 'number' ? code !== INVALID_PARAMS : code === REQUEST_TIMEOUT;
    if (options.signal?.aborted || isFinal) throw error;
    const page = await send<ToolPage | undefined>(client, 'tools/list', { cursor }, options);
    if (!Array.isArray(page?.tools)) throw error;
    return page;
  }
}

export function runsTasks(client: McpClient): boolean {
  return Boolean(client.request && client.getServerCapabilities?.()?.tasks?.requests?.tools?.call);
}

/** Version 2 refuses to call a tool whose output schema it cannot compile, unless it is given another definition. */
function withoutFaultyOutput({ outputSchema, ...toolDefinition }: ListedTool): { toolDefinition?: ListedTool } {
  return outputSchema && faultOfTool(toolDefinition.name, { input: outputSchema }) ? { toolDefinition } : {};
}

export async function callTool(
  client: McpClient,
  listed: ListedTool,
  input: Record<string, unknown>,
  { signal, timeout }: McpRequestOptions,
): Promise<CallResult> {
  const params = { name: listed.name, arguments: input };
  // A server reports progress only to a client that listens for it.
  const options = { signal, timeout: bounded(timeout), resetTimeoutOnProgress: true, onprogress() {} };
  if (listed.execution?.taskSupport !== 'required') {
    const others = 'getProtocolEra' in client ? [{ ...options, ...withoutFaultyOutput(listed) }] : [undefined, options];
    return client.callTool(params, ...(others as never[]));
  }

  // The task's id is needed in order to cancel it, so an abort does not cut this request short.
  const creating = { ...options, signal: undefined };
  const { task } = await send<{ task: { taskId: string } }>(client, 'tools/call', { ...params, task: {} }, creating);
  const { taskId } = task;
  try {
    // This answers once the task has ended. Tasks are for long work, so only the app's own timeout applies.
    return await send(client, 'tasks/result', { taskId }, { signal, timeout: bounded(timeout ?? Infinity) });
  } catch (error) {
    // A task goes on after its request is aborted, so it is cancelled. The server refuses that if it has ended already.
    send(client, 'tasks/cancel', { taskId }).catch(() => {});
    throw error;
  }
}
