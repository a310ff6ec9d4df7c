import {
  ANYTHING,
  BOOLEAN,
  checkOptions,
  either,
  FUNCTION,
  OBJECT,
  type Rules,
  STRING,
  STRINGS,
} from '../../options.js';
import type { SchemaInput } from '../../schema/libraries/to-json-schema.js';
import type { SchemaOutput, SchemaRaw } from './schema-type.js';

export interface ToolContext {
  /** Fires when the run is aborted. */
  signal: AbortSignal;
  callId: string;
}

export interface ApprovalContext extends ToolContext {
  /** From 0 to 1: how likely the model itself found this call. */
  confidence: number;
}

/** Written as a method, so that a tool for any input passes for a plain `Tool`, as it does with `execute`. */
export type ApprovalTest<Input> = {
  test(input: Input, context: ApprovalContext): boolean | PromiseLike<boolean>;
}['test'];

/** `Input` is what `execute` gets. `Raw` is what the model writes, before a schema library's defaults and transforms. */
export interface Tool<Input = unknown, Raw = Input, HasFields = unknown extends Input ? boolean : false> {
  readonly description?: string;
  /** A JSON Schema, a Standard Schema that can give one, or `fields`. Without it, the tool takes no arguments. */
  readonly input?: SchemaInput;
  /** Without it, a call pauses the run until the app gives its output to `chat.answer`. */
  execute?(input: Input, context: ToolContext): unknown;
  /** Whether a call pauses the run until `chat.approve` or `chat.deny`. A function is asked once for each call. */
  readonly needsApproval?: boolean | ApprovalTest<Input>;
  /** What the model sees of an output, and what the history keeps. Events and `result.calls` have the whole output. */
  toModelOutput?(output: unknown): unknown;
  /** The run's last word. When every call of a turn has one, the run ends with their texts, and takes no further turn. */
  reply?(output: unknown, input: Input): string;
  /** Things that a user might say when they want this tool. A chat learns from them, and they never enter the prompt. */
  readonly examples?: readonly string[];
  /** Facts about the tool for the app, such as an MCP server's hints. The model never sees them. */
  readonly annotations?: Readonly<Record<string, unknown>>;
  /** Carries the types. It is never set. */
  readonly '~types'?: { input: Input; raw: Raw; hasFields: HasFields };
}

/** Tools by name. */
export type Tools = Readonly<Record<string, Tool>>;

export type ToolInput<Of> = Of extends { '~types'?: { input: infer Input } } ? Input : unknown;

export type ToolRaw<Of> = Of extends { '~types'?: { raw: infer Raw } } ? Raw : unknown;

export type HasFields<Of> = Of extends { '~types'?: { hasFields: infer Has } } ? Has : boolean;

type NoArguments = { type: 'object'; properties: Record<never, never> };

/** A tool's input is an object, even where its schema's type says nothing more. */
type AsObject<Input> = unknown extends Input ? Record<string, unknown> : Input;

const TOOL_RULES: Rules<Omit<Tool, '~types'>> = {
  description: STRING,
  input: ANYTHING,
  execute: FUNCTION,
  needsApproval: either(BOOLEAN, FUNCTION),
  toModelOutput: FUNCTION,
  reply: FUNCTION,
  examples: STRINGS,
  annotations: OBJECT,
};

/** Refuses a tool with a field that is unknown or of the wrong type. Its schema is checked when a plan is made. */
export function checkToolFields(definition: Tool): void {
  checkOptions<Omit<Tool, '~types'>>(definition, TOOL_RULES, 'invalid-tool');
}

/**
 * Declares a tool. The type of `execute`'s first argument comes from `input`.
 *
 * @example
 * const search = tool({
 *   input: z.object({ words: z.string() }),
 *   execute: ({ words }) => findNotes(words),
 *   toModelOutput: (notes) => notes.map(({ id, title }) => ({ id, title })),
 * });
 */
export function tool<const Schema extends SchemaInput = NoArguments, Output = unknown>(definition: {
  description?: string;
  input?: Schema;
  execute?: (input: AsObject<SchemaOutput<Schema>>, context: ToolContext) => Output | PromiseLike<Output>;
  toModelOutput?: (output: Output) => unknown;
  reply?: (output: Output, input: AsObject<SchemaOutput<Schema>>) => string;
  examples?: readonly string[];
  needsApproval?: boolean | ApprovalTest<AsObject<SchemaOutput<Schema>>>;
  annotations?: Tool['annotations'];
}): Tool<
  AsObject<SchemaOutput<Schema>>,
  AsObject<SchemaRaw<Schema>>,
  Schema extends { '~fields': object } ? true : false
> {
  checkToolFields(definition);
  return definition;
}
