/**
 * In a chat that has examples, the engine says which tool a message needs before the model answers it, and the mask
 * holds the turn's first call to that. What the model does after that call, in this turn or later ones, is its own.
 */
import { textOf } from '../../formats/write/content.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Turn } from '../../plan/turn.js';
import { throwIfStopped, unlessStopped } from '../async/abort.js';
import { awaitingAnswer } from '../calls/questions.js';
import type { Usage } from '../engine.js';
import type { Certainty } from '../events.js';
import type { SendOptions } from '../options.js';
import type { RunContext } from '../run-context.js';
import { withItemsWeighed } from './known-items.js';
import { type Choice, lessonOf } from './lesson.js';

const MOST_ALTERNATIVES = 3;

/** The least chance at which words count as a request of their own, if they are left over or follow a question. */
const SURE_OF_REQUEST = 0.8;

/** A part of the user's message that no call has used, and the tools whose fields find something in it. */
export interface SecondRequest {
  readonly words: string;
  readonly tools: readonly string[];
}

/** Thrown before anything is written, if those words turn out to need none of those tools. */
export const NO_SECOND_REQUEST = Symbol('no second request');

export interface ToolChooser {
  /** The same turn, held to the choice. The choice is made for the first attempt, and holds for the retries. */
  steer<Reader>(turn: Turn<Reader>): Promise<Turn<Reader>>;
  /** What the choice says of a first call to this tool. */
  weigh(name: string): Certainty | undefined;
  /** The first attempt finds in the cache what was read for the choice. This counts those tokens as read. */
  countReading(attempt: { usage: Usage }): void;
}

/** Gives undefined where there is nothing to choose, or nothing to choose by. */
export function toolChooser(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'] = 'auto',
  second?: SecondRequest,
): ToolChooser | undefined {
  const { model, settings, options, history, signal, emit } = run;
  const { choose } = model.engine;
  const lesson = lessonOf(tools, settings.noToolExamples);
  const last = history.messages.at(-1);
  const message = second?.words ?? (last?.role === 'user' && textOf(last.content).trim());
  const mustCall = toolChoice === 'required';
  if (!lesson || !choose || !message || options.constrain === false || !(mustCall || toolChoice === 'auto')) return;

  const names = [...Object.keys(tools), null];
  let choice: Choice | undefined;
  let readTokens = 0;
  const ranked = ({ chances }: Choice) =>
    names.map((name, index) => ({ name, chance: chances[index] })).sort((a, b) => b.chance - a.chance);

  return {
    async steer(turn) {
      const { steering } = turn;
      if (!steering) return turn;
      const isRetry = choice !== undefined;
      if (!choice) {
        const question = { lesson, message, mustCall, ...steering.sampleCalls() };
        choice = await choose(turn, question, signal, (progress) => emit({ type: 'progress', ...progress }));
        throwIfStopped(signal);
        readTokens = choice?.readTokens ?? 0;
        if (choice && !second) choice = await unlessStopped(signal, withItemsWeighed(choice, tools, history.messages));
      }
      const [best] = choice && !choice.isFollowUp ? ranked(choice) : [];
      const sure = best?.chance >= SURE_OF_REQUEST ? best.name : null;
      if (second && !(sure && second.tools.includes(sure))) throw NO_SECOND_REQUEST;
      // A follow-up is left to the model, which has the conversation. So is what may be the answer to a field's question.
      if (!best || (!sure && awaitingAnswer(history.messages).length > 0)) return turn;
      // After a call was refused, the model must be free to tell the user so, or it could only bend a value.
      return steering.holdTo(best.name, !isRetry);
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
