/** The tools that a page has registered through WebMCP, as `document.modelContext` lists and runs them. */
import { ToolmaskError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { isObject } from '../../schema/json.js';
import { type CallResult, outputOrThrow } from './call-result.js';
import { LISTED_TOOL_RULES, type ListedToolOptions, type McpTool, usableTools } from './usable-tools.js';

/** A tool as the page lists it. */
export interface PageTool {
  name: string;
  title?: string;
  description: string;
  /** The first browsers that had WebMCP give it as JSON text. */
  inputSchema?: object | string;
  origin: string;
  annotations?: {
    readOnlyHint?: boolean;
    untrustedContentHint?: boolean;
    consequentialHint?: boolean;
    debugging?: boolean;
  };
}

export type PageToolsOptions = ListedToolOptions<PageTool>;

/** What is needed of `document.modelContext`. */
interface ModelContext {
  getTools(): Promise<PageTool[]>;
  executeTool(tool: PageTool, input: object, options: { signal: AbortSignal }): Promise<string | null>;
}

/**
 * The tools that the page has registered through WebMCP, by name. Call it from a chat's `tools` function, and the chat
 * follows the page as its tools come and go.
 *
 * @example
 * const chat = model.chat({ tools: () => pageTools() });
 */
export async function pageTools(options: PageToolsOptions = {}): Promise<Record<string, McpTool>> {
  // An app may write `tools: pageTools`, and the chat then passes `{ messages, signal }`, which are no options.
  const given = isObject(options) && 'messages' in options ? {} : options;
  const checked = checkOptions<PageToolsOptions>(given, LISTED_TOOL_RULES);
  const context = (globalThis.document as { modelContext?: ModelContext } | undefined)?.modelContext;
  if (!context?.getTools) {
    const advice = 'Serve the page over HTTPS, and load `@mcp-b/webmcp-polyfill` before its tools are registered.';
    throw new ToolmaskError('unsupported-environment', `There is no \`document.modelContext\` here. ${advice}`);
  }

  const offers = (await context.getTools()).map((listing) => {
    const { description, inputSchema, annotations } = listing;
    const tool: McpTool = {
      description,
      input: typeof inputSchema === 'string' ? JSON.parse(inputSchema || 'null') : inputSchema,
      annotations,
      execute: async (input, { signal }) =>
        outputOf(await context.executeTool(listing, inBothForms(input), { signal })),
    };
    return { listing, tool, isRisky: isConsequential(listing) };
  });
  return usableTools(offers, checked);
}

/**
 * `consequentialHint: false` proves nothing, since a browser gives that for a tool that does not say, and the polyfill
 * drops the hint.
 */
function isConsequential({ annotations }: PageTool): boolean {
  return annotations?.consequentialHint === true || annotations?.readOnlyHint !== true;
}

/**
 * WebMCP's draft takes a call's input as an object, while the polyfill and the first browsers take JSON text. This is
 * an object that turns into its JSON when it is read as text, so it suits both, and no call has to be tried twice.
 */
const inBothForms = (input: object): object => ({ ...input, [Symbol.toPrimitive]: () => JSON.stringify(input) });

/** A result is JSON text, except that the polyfill leaves a string as it is. Many pages answer in MCP's shape. */
function outputOf(result: string | null): unknown {
  if (result === null) return 'The tool ran, and its page went to another address.';
  let value: unknown;
  try {
    value = JSON.parse(result);
  } catch {
    return result;
  }
  if (isMcpResult(value)) return outputOrThrow(value);
  // A string such as a long id would not survive being read as a number.
  return JSON.stringify(value) === result ? value : result;
}

function isMcpResult(value: unknown): value is CallResult {
  if (!isObject(value) || !Array.isArray(value.content)) return false;
  const isBlock = (block: unknown) =>
    isObject(block) && /^(text|image|audio|resource|resource_link)$/.test(`${block.type}`);
  const isField = (key: string) => ['content', 'structuredContent', 'isError', '_meta'].includes(key);
  return value.content.every(isBlock) && Object.keys(value).every(isField);
}
