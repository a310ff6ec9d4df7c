import { ToolmaskError } from '../../errors.js';
import { ANYTHING, checkOptions, NUMBER_FROM_ZERO, type Rules, STRING, wholeNumber } from '../../options.js';
import type { Turn } from '../../plan/turn.js';
import type { EngineTurn, GenerateOptions } from '../../run/engine.js';
import type { Model } from '../../run/model.js';
import { isObject } from '../../schema/json.js';
import { joinParts } from '../../template/messages.js';
import { ScriptedEngine } from './scripted-engine.js';
import { createScriptedModel } from './scripted-model.js';

export { type Evaluation, type EvaluationCase, type EvaluationFailure, evaluate } from './evaluate.js';

/** What the model was asked for one turn. */
export interface ScriptedRequest extends Omit<GenerateOptions, 'signal' | 'onToken'> {
  /** The whole prompt in ChatML: tools, system text, history and any retry feedback. */
  prompt: string;
}

/** What the model says in one turn. */
export interface ScriptedTurn {
  reasoning?: string;
  text?: string;
  calls?: { name: string; input?: unknown }[];
  /** For a chat with `refusals: true`. */
  refusal?: string;
  /** For `generateObject`. */
  object?: unknown;
  /** The model's output exactly, markers and all, in place of the other fields. */
  raw?: string;
}

/** One turn. A string is its `text`. An error makes the engine fail with it. */
export type ScriptedReply = string | ScriptedTurn | ToolmaskError;

export interface ScriptedModel extends Model {
  /** One for each turn and each retry, in order. */
  readonly requests: readonly ScriptedRequest[];
}

export interface ScriptedModelOptions {
  /** In characters, each of which counts as a token. The default is a million. */
  contextSize?: number;
  /** Milliseconds before each word, for tests of streaming and of a Stop button. By default no timer is used. */
  delay?: number;
}

const SCRIPT_RULES: Rules<ScriptedModelOptions> = {
  contextSize: wholeNumber(1),
  delay: NUMBER_FROM_ZERO,
};

const TURN_RULES: Rules<ScriptedTurn> = {
  reasoning: STRING,
  text: STRING,
  calls: ['a list of { name, input }', Array.isArray],
  refusal: STRING,
  object: ANYTHING,
  raw: STRING,
};

/**
 * A model for tests, which runs the real loop and validator in Node with no download. It gives one reply a turn, from a
 * list or a function. No mask binds it, so a test can script an invalid call.
 *
 * @example
 * const model = scriptedModel([{ calls: [{ name: 'addItem', input: { item: 'milk' } }] }, 'Milk is on the list.']);
 * const { calls, text } = await model.chat({ tools: { addItem } }).send('We are out of milk.').result;
 */
export function scriptedModel(
  script: readonly ScriptedReply[] | ((request: ScriptedRequest) => ScriptedReply | PromiseLike<ScriptedReply>),
  options: ScriptedModelOptions = {},
): ScriptedModel {
  const { contextSize = 1_000_000, delay = 0 } = checkOptions(options, SCRIPT_RULES);
  if (typeof script !== 'function' && !Array.isArray(script)) {
    throw new ToolmaskError('invalid-option', '`scriptedModel` takes a list of replies, or a function that gives one.');
  }
  if (typeof script !== 'function') script.forEach(checkReply);
  const requests: ScriptedRequest[] = [];
  const engine = new ScriptedEngine(async function* (turn, { signal: _signal, flags: _flags, ...settings }) {
    const request = { prompt: joinParts(turn.parts), ...settings };
    const count = requests.push(request);
    const reply = typeof script === 'function' ? await script(request) : script[count - 1];
    if (reply instanceof ToolmaskError) throw reply;
    if (typeof reply !== 'string' && !isObject(reply)) {
      throw new ToolmaskError('engine-failed', `The script has no reply for request ${count}. Add one.`);
    }
    checkReply(reply);
    const output = write(typeof reply === 'string' ? { text: reply } : reply, turn);
    for (const word of output.split(/(?=\s)/)) {
      if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
      yield word;
    }
  }, contextSize);
  return { ...createScriptedModel(engine, true), requests };
}

/** A misspelt field would otherwise script an empty turn, and let a test pass that shows nothing. */
function checkReply(reply: ScriptedReply): void {
  if (typeof reply === 'string' || reply instanceof ToolmaskError) return;
  const { calls = [] } = checkOptions(reply, TURN_RULES);
  for (const call of calls) checkOptions(call, { name: STRING, input: ANYTHING });
}

/** JSON on one line, with spaces at which it can be split into words that stream. */
const spaced = (value: unknown) => JSON.stringify(value, null, 1).replace(/\n */g, ' ');

function write({ raw, reasoning, text = '', calls = [], refusal, object }: ScriptedTurn, turn: EngineTurn): string {
  if (raw !== undefined) return raw;
  const thought = reasoning ? `<think>${reasoning}</think>` : '';
  const written = calls.map(({ name, input = {} }) => ({ name, arguments: input }));
  if (object !== undefined) return thought + spaced(object);
  if (refusal !== undefined) return thought + spaced({ refusal });
  if (wantsEnvelope(turn)) return thought + spaced(calls.length > 0 ? { tool_calls: written } : { text });
  return thought + text + written.map((call) => `<tool_call>${spaced(call)}</tool_call>`).join('\n');
}

/**
 * Whether the turn must be one JSON object. An engine is not told the format, so this tries the turn's reader on one.
 */
function wantsEnvelope(turn: EngineTurn & Partial<Pick<Turn, 'createReader'>>): boolean {
  const reader = turn.createReader?.();
  reader?.feed('{"text": "?"}');
  return reader?.complete().text === '?';
}
