import { ToolmaskError } from '../../errors.js';
import type { CallForm } from '../../formats/format.js';
import type { PlannedTool } from '../tools/planned-tool.js';
import type { Framing, ReasoningStart } from './framing.js';

/** `'none'` keeps the tools in the prompt but allows no call. `'required'` and a name allow nothing but calls. */
export type ToolChoice<Name extends string = string> = 'auto' | 'none' | 'required' | { name: Name };

/** What a turn may say. The grammar and the reader both follow it. */
export interface TurnRules extends CallRules {
  readonly framing: Framing;
  readonly start: ReasoningStart;
  /** Empty in a plain chat, where nothing opens a call. */
  readonly forms: readonly CallForm[];
  readonly enveloped: boolean;
  readonly refusals: boolean;
}

export interface CallRules {
  readonly callable: readonly PlannedTool[];
  readonly required: boolean;
  readonly maxCalls: number;
  /** The tool that was chosen for the first call. With `isDue`, the turn cannot be an answer. */
  readonly first?: { readonly name: string; readonly isDue: boolean };
}

/** Whether the rules leave no room for an answer in words. */
export const excludesText = ({ required, first }: CallRules): boolean => required || Boolean(first?.isDue);

export function callRules(tools: readonly PlannedTool[], toolChoice: ToolChoice, maxCalls: number): CallRules {
  if (maxCalls !== Infinity && !(Number.isInteger(maxCalls) && maxCalls > 0)) {
    throw new ToolmaskError(
      'invalid-option',
      "`maxCalls` must be a whole number from 1. For no calls, use toolChoice: 'none'.",
    );
  }
  if (toolChoice === 'auto' || toolChoice === 'none') {
    return { callable: toolChoice === 'auto' ? tools : [], required: false, maxCalls };
  }
  if (toolChoice === 'required') {
    if (tools.length > 0) return { callable: tools, required: true, maxCalls };
    throw new ToolmaskError('invalid-option', "toolChoice: 'required' needs at least one tool.");
  }
  const { name } = toolChoice;
  if (typeof name !== 'string') {
    throw new ToolmaskError('invalid-option', "`toolChoice` must be 'auto', 'none', 'required' or { name }.");
  }
  const callable = tools.filter((tool) => tool.name === name);
  if (callable.length > 0) return { callable, required: true, maxCalls };
  throw new ToolmaskError('invalid-option', `\`toolChoice\` names "${name}", which is not among the tools.`, {
    tool: name,
  });
}
