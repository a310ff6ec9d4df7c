import { ToolmaskError } from '../../errors.js';
import type { CallListener } from '../../formats/read/calls.js';
import type { Expected } from '../../formats/read/expected.js';
import { PartialValue } from '../../formats/read/partial-value.js';
import { isObject } from '../../schema/json.js';
import type { CallRules } from '../grammar/turn-rules.js';
import { blame } from '../tools/check-tools.js';
import type { PlannedTool } from '../tools/planned-tool.js';
import { explainUnmet, type UnmetValue } from './unmet-value.js';

export interface ParsedCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
  /** The input as JSON text, for the history. */
  arguments: string;
}

/** @internal A call that was broken off, with the name or value that the model meant to write. */
export type MeantCall = Omit<ParsedCall, 'input'> & { closest?: readonly string[] };

/** A call's input so far. Strings grow; numbers and enums appear only when whole. */
export interface CallDeltaEvent {
  type: 'call-delta';
  id: string;
  name: string;
  input: Record<string, unknown>;
}

const ID_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const NAMES_SHOWN = 32;

/**
 * Makes an id of nine letters or digits, which every known template takes. It is random, and so unique across reloads.
 */
export function newCallId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(9));
  return Array.from(bytes, (byte) => ID_CHARACTERS[byte % ID_CHARACTERS.length]).join('');
}

/** Gathers a turn's calls as they are read, holds them to the turn's rules, and reports their progress. */
export class CallCollector implements CallListener {
  readonly calls: ParsedCall[] = [];
  private partial = new PartialValue();
  private current?: { id: string; tool: PlannedTool };
  private readonly rules: CallRules;
  private readonly emit: (event: CallDeltaEvent) => void;

  constructor(rules: CallRules, emit: (event: CallDeltaEvent) => void) {
    this.rules = rules;
    this.emit = emit;
  }

  begin(): PartialValue {
    const { maxCalls } = this.rules;
    if (this.calls.length >= maxCalls) {
      throw new ToolmaskError('malformed-output', `Too many calls. Make at most ${maxCalls} in one turn.`);
    }
    this.partial = new PartialValue();
    return this.partial;
  }

  identify(name: string): Expected {
    const tool = this.rules.callable.find((candidate) => candidate.name === name);
    if (!tool) throw this.unknownTool(name);
    this.current = { id: newCallId(), tool };
    return tool.schema.node.shapes;
  }

  finish(value: unknown): void {
    if (!this.current) return;
    const { id, tool } = this.current;
    const error = tool.schema.check(value, tool.name);
    if (error) throw error;
    const text = JSON.stringify(value);
    // Earlier deltas share parts of `value`, so the call gets a copy that no listener can have changed.
    this.calls.push({ id, name: tool.name, input: JSON.parse(text), arguments: text });
    this.show(value);
    this.current = undefined;
  }

  /** Reports what the last `characters` of output added to the call that is being read. */
  progress(characters: number): void {
    if (this.current) this.show(this.partial.snapshot(characters));
  }

  /** @internal The call that a turn was broken off in, as the model meant it, and what is wrong with it. */
  explain(unmet: UnmetValue): { error: ToolmaskError; meant: MeantCall } {
    const { value, closest } = unmet.kind === 'length' ? { value: '', closest: [] } : unmet;
    if (unmet.kind === 'name' || !this.current) {
      const name = String(value);
      return { error: this.unknownTool(name), meant: { id: newCallId(), name, arguments: '{}' } };
    }
    const { id, tool } = this.current;
    const { input, error } = explainUnmet(this.partial, tool.schema, unmet, tool.name);
    return { error, meant: { id, name: tool.name, arguments: JSON.stringify(input), closest } };
  }

  /** An error from inside a call's arguments, put down to its tool. */
  attribute(error: ToolmaskError): ToolmaskError {
    return this.current && error.tool === undefined ? blame(this.current.tool.name, error) : error;
  }

  private unknownTool(name: string): ToolmaskError {
    const others = this.rules.callable.slice(0, NAMES_SHOWN).map((other) => other.name);
    const advice = others.length > 0 ? `Call one of: ${others.join(', ')}.` : 'Answer without calling a tool.';
    return blame(name, new ToolmaskError('unknown-tool', `It cannot be called. ${advice}`));
  }

  private show(input: unknown): void {
    if (!this.current || !isObject(input)) return;
    const { id, tool } = this.current;
    this.emit({ type: 'call-delta', id, name: tool.name, input });
  }
}
