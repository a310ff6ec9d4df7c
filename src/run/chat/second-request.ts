/**
 * A small model often drops the second of two requests in one message. If the message names things that no call has used,
 * a chat that has examples asks which tool those words need by themselves, and makes that call if it is sure.
 */
import { fieldSetOf } from '../../plan/tools/field-set.js';
import { unlessStopped } from '../async/abort.js';
import { DECLINED } from '../calls/execute.js';
import { isErrorResult, stepsOf } from '../history/history.js';
import { NO_SECOND_REQUEST, type SecondRequest } from '../learn/choose-tool.js';
import { lessonOf } from '../learn/lesson.js';
import { readTools } from '../prompt/live-options.js';
import type { RunContext } from '../run-context.js';
import { takeTurn, type ValidTurn } from './take-turn.js';

/** The turn for such a request. There is at most one, straight after the message's first calls have worked. */
export async function turnForSecondRequest(run: RunContext): Promise<ValidTurn | undefined> {
  const [request, first] = stepsOf(run.history.messages).slice(-2);
  const hasWorked = first?.pairings.every(
    ({ result }) => !isErrorResult(result) && !String(result?.content).startsWith(DECLINED),
  );
  const hasFields = first?.pairings.some(({ call }) => call.fields);
  if (request?.message.role !== 'user' || !hasFields || !hasWorked) return undefined;
  const second = await unlessStopped(run.signal, secondRequest(run));
  if (!second) return undefined;
  try {
    const turn = await takeTurn(run, 'auto', second);
    return { ...turn, message: { ...turn.message, answersTo: second.words } };
  } catch (thrown) {
    if (thrown === NO_SECOND_REQUEST) return undefined;
    throw thrown;
  }
}

async function secondRequest(run: RunContext): Promise<SecondRequest | undefined> {
  const tools = await readTools(run);
  if (!lessonOf(tools, run.settings.noToolExamples)) return undefined;
  const found: [name: string, words: string][] = [];
  for (const [name, { input }] of Object.entries(tools)) {
    const words = await fieldSetOf(input)?.leftOver({ name, tools, messages: run.history.messages });
    if (words) found.push([name, words]);
  }
  const words = found[0]?.[1];
  return words ? { words, tools: found.flatMap(([name, its]) => (its === words ? name : [])) } : undefined;
}
