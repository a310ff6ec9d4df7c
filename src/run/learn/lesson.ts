/** What a chat gives its engine to learn from, and what it asks of an engine that has learnt. */
import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { STRINGS } from '../../options.js';
import { spaced } from '../../plan/tools/name-words.js';
import type { Tool, Tools } from '../../plan/tools/tool.js';
import type { SampleCalls } from '../../plan/turn.js';
import { callbackError } from '../async/abort.js';
import type { ChatOptions } from '../options.js';

/** @internal The texts that stand for each tool, and those that stand for none. */
export interface Lesson {
  readonly tools: readonly (readonly string[])[];
  readonly noTool: readonly string[];
}

/** @internal How likely each choice is to be the right one for a message. */
export interface Chances {
  /** One for each tool of the lesson, and last the chance that no tool is needed. They add up to 1. */
  readonly chances: readonly number[];
  /** The message leans on what was said before it, so the examples say little about it. */
  readonly isFollowUp: boolean;
}

/** @internal Which tool does this message need? With no sample calls, only the examples say. */
export interface ChoiceQuestion extends SampleCalls {
  readonly lesson: Lesson;
  readonly message: string;
  readonly mustCall: boolean;
}

/** @internal */
export interface Choice extends Chances {
  /** How many tokens of the turn's prompt were read for it. */
  readonly readTokens: number;
}

/** A tool's name and its description count as two of its examples. */
export const textsFor = (name: string, { description = '', examples = [] }: Tool): string[] => [
  spaced(name),
  description,
  ...examples,
];

/** Gives undefined for a chat that has no examples. */
export function lessonOf(tools: Tools, given: ChatOptions['noToolExamples']): Lesson | undefined {
  const noTool = typeof given === 'function' ? currentExamples(given) : given;
  const names = Object.keys(tools);
  if (names.length === 0 || !(noTool || names.some((name) => tools[name].examples))) return undefined;
  const texts = names.map((name) => textsFor(name, tools[name]));
  const count = texts.reduce((sum, { length }) => sum + length, noTool?.length ?? 0);
  if (count <= LIMITS.examples) return { tools: texts, noTool: [...(noTool ?? [])] };
  throw new ToolmaskError(
    'limit-exceeded',
    `A chat learns from at most ${LIMITS.examples} examples, and this one has ${count}, counting each tool's name and ` +
      'description as two. Keep about ten for each tool, or offer fewer tools at once with `relevantTools`.',
  );
}

function currentExamples(read: () => readonly string[]): readonly string[] {
  let examples: readonly string[];
  try {
    examples = read();
  } catch (thrown) {
    throw callbackError('noToolExamples', thrown);
  }
  const [expected, fits] = STRINGS;
  if (fits(examples)) return examples;
  throw new ToolmaskError('invalid-option', `The \`noToolExamples\` function must give ${expected}.`);
}
