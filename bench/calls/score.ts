import { Ajv } from 'ajv';
import type { Accepted, Case } from './cases.js';

export interface Call {
  name: string;
  input: unknown;
  confidence?: number;
}

/** What a configuration made of one case. */
export interface Answer {
  /** `'malformed'`: it finished, but its own reader could not use what it wrote. */
  finish: 'end' | 'cut-off' | 'malformed';
  calls: Call[];
  /** What the model wrote, for finding out why a case was lost. */
  text: string;
  promptTokens: number;
  generatedTokens: number;
  steps?: number;
  seconds: number;
  /** From the first sampled token to the last, which leaves out the prompt and its cache. */
  writingSeconds: number;
}

const ajv = new Ajv({ strict: false });

/** Every call names a tool, has only declared arguments and fits the tool's schema. */
export function isValid({ tools }: Case, { finish, calls }: Pick<Answer, 'finish' | 'calls'>): boolean {
  const fits = ({ name, input }: Call): boolean => {
    const tool = tools.find((each) => each.name === name);
    return tool !== undefined && ajv.validate({ additionalProperties: false, ...tool.parameters }, input);
  };
  return finish === 'end' && calls.every(fits);
}

/** The leaderboard's rule: exactly the expected calls, in any order. With none expected, any finished text is right. */
export function isRight(testCase: Case, answer: Pick<Answer, 'finish' | 'calls'>): boolean {
  return isValid(testCase, answer) && pairUp(testCase.expected, answer.calls);
}

/** Whether one call is among those expected, whatever became of the others. */
export function isRightCall({ expected }: Case, call: Call): boolean {
  return expected.some((each) => pairUp([each], [call]));
}

function pairUp(expected: Case['expected'], calls: Call[]): boolean {
  if (expected.length === 0) return calls.length === 0;
  const [{ name, accepted }, ...others] = expected;
  return calls.some(
    (call, index) =>
      call.name === name && hasAccepted(call.input, accepted) && pairUp(others, calls.toSpliced(index, 1)),
  );
}

function hasAccepted(input: unknown, accepted: Accepted): boolean {
  if (!isObject(input) || Object.keys(input).some((key) => !Object.hasOwn(accepted, key))) return false;
  return Object.entries(accepted).every(([key, choices]) =>
    Object.hasOwn(input, key) ? choices.some((choice) => isSame(input[key], choice)) : choices.includes(''),
  );
}

function isSame(value: unknown, choice: unknown): boolean {
  if (Array.isArray(choice)) {
    return Array.isArray(value) && value.length === choice.length && choice.every((each, i) => isSame(value[i], each));
  }
  if (isObject(choice)) return hasAccepted(value, choice as Accepted);
  if (typeof choice === 'string' && typeof value === 'string') return loosely(value) === loosely(choice);
  return value === choice;
}

/** The leaderboard ignores case, spaces and some punctuation in strings. */
function loosely(text: string): string {
  return text
    .replace(/[ ,./\-_*^]/g, '')
    .replaceAll("'", '"')
    .toLowerCase();
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
