/**
 * The options of a generation, a run and a chat, each of which adds to the one before. Every set has its rules beside
 * it, which `checkOptions` applies.
 */

import type { FormatName } from '../formats/family-list.js';
import {
  BOOLEAN,
  either,
  FUNCTION,
  NUMBER_FROM_ZERO,
  oneOf,
  type Rule,
  type Rules,
  SIGNAL,
  STRING,
  STRINGS,
  wholeNumber,
} from '../options.js';
import type { Thinking } from '../plan/grammar/framing.js';
import type { ToolChoice } from '../plan/grammar/turn-rules.js';
import type { Tools } from '../plan/tools/tool.js';
import { isObject } from '../schema/json.js';
import type { Message } from '../template/messages.js';
import type { GenerateOptions } from './engine.js';
import type { Call } from './events.js';

/** The options of anything that reads the model's reply, and asks again if it is invalid. */
export interface ReplyOptions extends GenerateOptions {
  /** Switches reasoning on or off. With a `budget`, the mask closes the block after that many tokens. */
  thinking?: Thinking;
  /** How often one turn is tried again after invalid output. The default is 2. */
  maxRetries?: number;
  /** Gets the prompt that the model read and all that it wrote, markers included, after every turn and retry. */
  onTurn?: (turn: { prompt: string; output: string }) => void;
}

/** The options of one run. */
export interface SendOptions<T extends Tools = Tools> extends ReplyOptions {
  /** Binds the run's first turn. Later turns are `'auto'`, except under `'none'`. */
  toolChoice?: ToolChoice<Call<T>['name']>;
  /** The most calls in one turn. */
  maxCalls?: number;
  /** The most turns in one run, retries aside. The default is 10. */
  maxTurns?: number;
}

/** A value, or a function that is read before each turn. It gets the history, and a signal that stops with the run. */
export type Live<T> = T | ((chat: { messages: readonly Message[]; signal: AbortSignal }) => T | PromiseLike<T>);

/** The options of a chat. An option of `send` that is given here is the default for every run. */
export interface ChatOptions<T extends Tools = Tools> extends SendOptions<NoInfer<T>> {
  /** The instructions at the start of each prompt. They are not part of `messages`. */
  system?: Live<string | undefined>;
  /** The tools that the model may call, by name. */
  tools?: Live<T>;
  /** What the page shows now, as a string or JSON. It is read once for each message, and goes with that message. */
  context?: () => unknown;
  /** Things that users say which need no tool. They add to the library's own, in a chat whose tools have `examples`. */
  noToolExamples?: readonly string[] | (() => readonly string[]);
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

const limit = (least: number) => either(wholeNumber(least), oneOf(Infinity));

const between = (least: number, most: number): Rule => [
  `a number from ${least} to ${most}`,
  (value) => typeof value === 'number' && value >= least && value <= most,
];

/** The rule for an object that must have one field, such as `{ budget }`. */
const objectWith = (field: string, rule: Rule): Rule => [
  `{ ${field} }`,
  (value) => isObject(value) && rule[1](value[field]),
  { [field]: rule },
];

export const GENERATE_RULES: Rules<GenerateOptions> = {
  maxTokens: wholeNumber(1),
  temperature: NUMBER_FROM_ZERO,
  topK: wholeNumber(0),
  topP: between(0, 1),
  minP: between(0, 1),
  presencePenalty: between(-2, 2),
  frequencyPenalty: between(-2, 2),
  stop: [
    'a string that is not empty, or an array of them',
    (value) => (Array.isArray(value) ? [...value] : [value]).every((text) => typeof text === 'string' && text !== ''),
  ],
  seed: ['a whole number', Number.isSafeInteger],
  signal: SIGNAL,
  constrain: BOOLEAN,
  drafts: BOOLEAN,
  onToken: FUNCTION,
};

export const REPLY_RULES: Rules<ReplyOptions> = {
  ...GENERATE_RULES,
  thinking: either(BOOLEAN, objectWith('budget', wholeNumber(0))),
  maxRetries: limit(0),
  onTurn: FUNCTION,
};

export const SEND_RULES: Rules<SendOptions> = {
  ...REPLY_RULES,
  toolChoice: either(oneOf('auto', 'none', 'required'), objectWith('name', STRING)),
  maxCalls: limit(1),
  maxTurns: limit(1),
};

export const CHAT_RULES: Rules<ChatOptions> = {
  ...SEND_RULES,
  system: either(STRING, FUNCTION),
  tools: either(['an object of tools by name', isObject], FUNCTION),
  messages: ['an array of messages', Array.isArray],
  context: FUNCTION,
  noToolExamples: either(STRINGS, FUNCTION),
  format: STRING,
  refusals: BOOLEAN,
  overflow: oneOf('drop-oldest', 'fail'),
};
