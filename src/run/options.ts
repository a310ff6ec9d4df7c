import { ToolmaskError } from '../errors.js';
import type { FormatName } from '../formats/detect.js';
import type { Tools } from '../plan/tool.js';
import type { ToolChoice } from '../plan/turn-rules.js';
import type { Thinking } from '../plan/voice.js';
import { isObject } from '../schema/json.js';
import type { Message } from '../template/messages.js';
import type { GenerateOptions } from './engine.js';
import type { Call } from './events.js';

export interface TurnOptions extends GenerateOptions {
  /** Switches reasoning on or off. With a `budget`, the mask closes the block after that many tokens. */
  thinking?: Thinking;
  /** How often one turn is tried again after invalid output. The default is 2. */
  maxRetries?: number;
}

export interface SendOptions<T extends Tools = Tools> extends TurnOptions {
  /** Binds the run's first turn. Later turns are `'auto'`, except under `'none'`. */
  toolChoice?: ToolChoice<Call<T>['name']>;
  /** The most calls in one turn. */
  maxCalls?: number;
  /** The most turns in one run, retries aside. The default is 10. */
  maxTurns?: number;
}

/** A value, or a function that is read before each turn. */
export type Live<T> = T | (() => T | PromiseLike<T>);

/** Any option of `send` given here is its default. */
export interface ChatOptions<T extends Tools = Tools> extends SendOptions<NoInfer<T>> {
  system?: Live<string | undefined>;
  tools?: Live<T>;
  /** The history to start from. */
  messages?: readonly Message[];
  /** The syntax for calls. The default is the template's own. `'envelope'` makes every turn one JSON object. */
  format?: FormatName | 'auto';
  /** Lets the model decline, which ends the run as `'refused'`. It implies the envelope. */
  refusals?: boolean;
  /** What to do when the history outgrows the context. The default is `'drop-oldest'`. */
  overflow?: 'drop-oldest' | 'fail';
}

export const DEFAULT_MAX_TURNS = 10;

/** What an option must be, in words and as a test. */
type Rule = readonly [expected: string, fits: (value: unknown) => boolean];
type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

const isFunction = (value: unknown) => typeof value === 'function';
const isCount = (value: unknown, least: number) => Number.isSafeInteger(value) && (value as number) >= least;

const BOOLEAN: Rule = ['true or false', (value) => typeof value === 'boolean'];
export const FUNCTION: Rule = ['a function', isFunction];
export const STRING: Rule = ['a string', (value) => typeof value === 'string'];
const limit = (least: number): Rule => [
  `a whole number from ${least}, or Infinity`,
  (value) => value === Infinity || isCount(value, least),
];

export const GENERATE_RULES: Rules<GenerateOptions> = {
  maxTokens: ['a whole number from 1', (value) => isCount(value, 1)],
  temperature: ['a number from 0', (value) => Number.isFinite(value) && (value as number) >= 0],
  seed: ['a whole number', Number.isSafeInteger],
  signal: ['an AbortSignal, such as `controller.signal`', (value) => value instanceof AbortSignal],
  constrain: BOOLEAN,
  onToken: FUNCTION,
};

export const TURN_RULES: Rules<TurnOptions> = {
  ...GENERATE_RULES,
  thinking: [
    'true, false or { budget }, a whole number of tokens',
    (value) => typeof value === 'boolean' || (isObject(value) && isCount(value.budget, 0)),
  ],
  maxRetries: limit(0),
};

export const SEND_RULES: Rules<SendOptions> = {
  ...TURN_RULES,
  toolChoice: [
    "'auto', 'none', 'required' or { name }",
    (value) => (isObject(value) ? typeof value.name === 'string' : ['auto', 'none', 'required'].includes(`${value}`)),
  ],
  maxCalls: limit(1),
  maxTurns: limit(1),
};

export const CHAT_RULES: Rules<ChatOptions> = {
  ...SEND_RULES,
  system: ['a string, or a function that gives one', (value) => typeof value === 'string' || isFunction(value)],
  tools: ['an object of tools by name, or a function that gives one', (value) => isObject(value) || isFunction(value)],
  messages: ['an array of messages', Array.isArray],
  format: STRING,
  refusals: BOOLEAN,
  overflow: ["'drop-oldest' or 'fail'", (value) => value === 'drop-oldest' || value === 'fail'],
};

/** Returns the options that the rules name and that are set, so that spreading them never unsets a default. */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  rules: Rules<NoInfer<Options>>,
): Partial<Options> {
  const given: unknown = options ?? {};
  if (!isObject(given)) throw new ToolmaskError('invalid-option', `Options must be an object, not ${shown(given)}.`);
  for (const name of Object.keys(given)) {
    const meant = ourSpelling(name);
    if (meant !== name && Object.hasOwn(rules, meant)) {
      throw new ToolmaskError('invalid-option', `There is no option \`${name}\`. Use \`${meant}\`.`);
    }
  }
  const checked: Record<string, unknown> = {};
  for (const [name, [expected, fits]] of Object.entries<Rule>(rules)) {
    const value = given[name];
    if (value === undefined || value === null) continue;
    if (!fits(value))
      throw new ToolmaskError('invalid-option', `\`${name}\` must be ${expected}, not ${shown(value)}.`);
    checked[name] = value;
  }
  return checked as Partial<Options>;
}

/** Other libraries' names for a limit or a signal, which must not be ignored. */
function ourSpelling(name: string): string {
  if (name === 'abortSignal') return 'signal';
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (isFunction(value)) return 'a function';
  if (Array.isArray(value)) return 'an array';
  return isObject(value) ? `an object with the keys [${Object.keys(value).join(', ')}]` : String(value);
}
