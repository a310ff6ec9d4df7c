/**
 * In a chat that has examples, the engine says which tool a message needs before the model answers it, and the mask
 * holds the turn's first call to that. What the model does after that call, in this turn or later ones, is its own.
 */
import { textOf } from '../../formats/write/content.js';
import { type Odds, type RequestPart, routingOf } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { SampleCalls, Turn } from '../../plan/turn.js';
import { throwIfStopped, unlessStopped } from '../async/abort.js';
import type { EnginePrompt, ReadingProgress, Usage } from '../engine.js';
import type { Certainty } from '../events.js';
import type { SendOptions } from '../options.js';
import type { RunContext } from '../run-context.js';
import { type Chances, type ChoiceQuestion, type Lesson, lessonOf } from './lesson.js';

const MOST_ALTERNATIVES = 3;

export interface ToolChooser {
  /** The same turn, held to the choice. The choice is made for the first attempt, and holds for the retries. */
  steer<Reader>(turn: Turn<Reader>): Promise<Turn<Reader>>;
  /** What the choice says of a first call to this tool. */
  weigh(name: string): Certainty | undefined;
  /** The first attempt finds in the cache what was read for the choice. This counts those tokens as read. */
  countReading(attempt: { usage: Usage }): void;
}

/** Whether the engine can choose, and the run leaves it the choice. */
export const canChoose = ({ model, options }: RunContext, toolChoice: SendOptions['toolChoice'] = 'auto'): boolean =>
  Boolean(model.engine.choose) && options.constrain !== false && (toolChoice === 'required' || toolChoice === 'auto');

/** What to ask the engine about the message that the history ends in, unless there is nothing to choose, or to choose by. */
export function questionFor(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'],
): Omit<ChoiceQuestion, keyof SampleCalls> | undefined {
  const lesson = lessonOf(tools, run.settings.noToolExamples);
  const last = run.history.messages.at(-1);
  const message = last?.role === 'user' && textOf(last.content).trim();
  const mustCall = toolChoice === 'required';
  return lesson && message && canChoose(run, toolChoice) ? { lesson, message, mustCall } : undefined;
}

/** The chances that a lesson's examples alone give a text, with no sight of the conversation. */
export async function classify({ model, signal, emit }: RunContext, lesson: Lesson, message: string): Promise<Odds> {
  const report = (progress: ReadingProgress) => emit({ type: 'progress', ...progress });
  const question = { lesson, message, mustCall: false, calls: [], skipsReasoning: false };
  const choice = await model.engine.choose?.({ parts: [], images: [] }, question, signal, report);
  throwIfStopped(signal);
  return choice?.chances ?? [];
}

/** For a `part` of a message, the choice has been made already. */
export function toolChooser(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'],
  part?: RequestPart,
): ToolChooser | undefined {
  const { model, history, signal, emit } = run;
  const question = questionFor(run, tools, toolChoice);
  if (!question) return undefined;

  const names = [...Object.keys(tools), null];
  let choice: Chances | undefined;
  let readTokens = 0;
  const ranked = ({ chances }: Chances) =>
    names.map((name, index) => ({ name, chance: chances[index] })).sort((a, b) => b.chance - a.chance);

  const choose = async (turn: EnginePrompt, calls: SampleCalls): Promise<Chances | undefined> => {
    const report = (progress: ReadingProgress) => emit({ type: 'progress', ...progress });
    const chosen = await model.engine.choose?.(turn, { ...question, ...calls }, signal, report);
    throwIfStopped(signal);
    readTokens = chosen?.readTokens ?? 0;
    const weighing = chosen && routingOf(tools)?.weigh(chosen.chances, { tools, messages: history.messages });
    return weighing ? { chances: await unlessStopped(signal, weighing), isFollowUp: false } : chosen;
  };

  return {
    async steer(turn) {
      const { steering } = turn;
      if (!steering) return turn;
      const isRetry = choice !== undefined;
      choice ??= part ? { chances: part.chances, isFollowUp: false } : await choose(turn, steering.sampleCalls());
      // A follow-up is left to the model, which has the conversation. Fields have that too, and do better with it.
      const hasConversation = history.messages.some(({ role }) => role === 'assistant');
      if (!choice || (choice.isFollowUp && hasConversation)) return turn;
      // After a call was refused, the model must be free to tell the user so, or it could only bend a value.
      return steering.holdTo(ranked(choice)[0].name, !isRetry);
    },
    weigh(called) {
      if (!choice) return undefined;
      const others = ranked(choice).filter(({ name, chance }) => name !== called && chance > 0);
      return { confidence: choice.chances[names.indexOf(called)], alternatives: others.slice(0, MOST_ALTERNATIVES) };
    },
    countReading({ usage }) {
      run.resultSoFar.usage.cachedTokens -= Math.min(readTokens, usage.cachedTokens);
      readTokens = 0;
    },
  };
}
