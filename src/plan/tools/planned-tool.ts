import { writable } from '../../automaton/writable.js';
import { ToolmaskError } from '../../errors.js';
import { argumentSlot, nameEnds } from '../../formats/call-form.js';
import type { Format } from '../../formats/format.js';
import { withAllowance } from '../../schema/language/allowance.js';
import type { ReportEntry, ValueNode } from '../../schema/normal-form/normal-form.js';
import type { ToolDefinition } from '../../template/messages.js';
import { blamingTool, checkDeclaration, listTools } from './check-tools.js';
import { type PreparedSchema, prepareSchema } from './prepared-schema.js';
import type { Tool, Tools } from './tool.js';

/** A keyword of a tool's schema that the mask leaves to the validator. */
export interface ToolReportEntry extends ReportEntry {
  readonly tool: string;
}

interface CheckedTool {
  readonly name: string;
  readonly description: string;
  readonly schema: PreparedSchema;
}

export interface PlannedTool extends CheckedTool {
  readonly definition: ToolDefinition;
  /** The part of the schema that the format can write. */
  readonly node: ValueNode;
  readonly report: readonly ToolReportEntry[];
}

const NO_ARGUMENTS = { type: 'object', properties: {} };

export function checkTools(tools: Tools): CheckedTool[] {
  return withAllowance(() => listTools(tools).map(([name, tool]) => blamingTool(name, () => checkTool(name, tool))));
}

/** `masked` takes the place of the schema's own graph in the mask, and nowhere else. */
export function planTool(tool: CheckedTool, format: Format, masked: ValueNode = tool.schema.node): PlannedTool {
  const { name, description, schema } = tool;
  return blamingTool(name, () => {
    checkNameFits(name, format);
    const slot = argumentSlot(format.forms[0]);
    const how = slot?.kind === 'list' ? slot.layout : slot?.kind === 'object' ? slot.syntax : undefined;
    const { node, report } = how ? writable(masked, how) : { node: masked, report: [] };
    const parameters = Object.keys(schema.shown).length > 0 ? schema.shown : { type: 'object' };
    return {
      ...tool,
      definition: { type: 'function', function: { name, description, parameters } },
      node,
      report: [...schema.report, ...report].map((entry) => ({ tool: name, ...entry })),
    };
  });
}

/** The error for an input that does not fit a tool's JSON Schema. */
export function checkCall(name: string, tool: Tool, input: unknown): ToolmaskError | undefined {
  return blamingTool(name, () => checkTool(name, tool)).schema.check(input, name);
}

function checkTool(name: string, tool: Tool): CheckedTool {
  checkDeclaration(name, tool);
  return { name, description: tool.description ?? '', schema: prepareSchema(tool.input ?? NO_ARGUMENTS, 'tool') };
}

function checkNameFits(name: string, format: Format): void {
  const clash = format.forms.flatMap(nameEnds).find((end) => (name + end).indexOf(end) < name.length);
  if (!clash) return;
  throw new ToolmaskError(
    'invalid-tool',
    `In the ${format.name} format, "${clash}" ends a name. Rename the tool, or use format: 'envelope'.`,
  );
}
