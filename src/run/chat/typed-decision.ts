/**
 * Users type "yes" or "no" where an app shows buttons. A message cancels the calls that wait, and a small model makes of
 * such a word another call, or a claim that it has acted. So the engine first tells such a word from a request, by
 * examples. A yes has the same calls wait again, since only the app may approve, and a no ends the run as a denial does.
 */
import { textOf } from '../../formats/write/content.js';
import { saysNotRun } from '../../plan/tools/call-results.js';
import type { Tools } from '../../plan/tools/tool.js';
import { unlessStopped } from '../async/abort.js';
import { startedElsewhere } from '../calls/execute.js';
import { madeAgain, type TurnToRun } from '../calls/questions.js';
import { callKeys, hasStarted } from '../calls/started-calls.js';
import { stepsOf } from '../history/history.js';
import { canChoose, classify } from '../learn/choose-tool.js';
import { lessonOf, textsFor } from '../learn/lesson.js';
import type { SendOptions } from '../options.js';
import type { RunContext } from '../run-context.js';

// These examples are model-written. "Cancel" is not among them, since it is as often the name of what waits.
const AGREES = [
  'yes',
  'yes please',
  'ok',
  'sure, go ahead',
  'do it',
  'i confirm',
  "that's right",
  'yes, remove it',
  'ja',
  'sí',
  'oui',
];
const REFUSES = [
  'no',
  'no thanks',
  "don't",
  'never mind',
  'wait, stop',
  'leave it as it is',
  'i changed my mind',
  'nein',
  'non',
];
const ASKS_FOR_MORE = [
  'add milk to the list',
  'no, the other one',
  'delete the report instead',
  'yes, and email it to Anna',
  'ok now show me the rest',
  'move it to monday',
  'mark it as done',
  'not her, Ben',
];

export interface Declined {
  readonly type: 'declined';
}

/** What follows from a message that only agrees to a call that waited for approval, or only refuses it. */
export async function typedDecision(
  run: RunContext,
  tools: Tools,
  toolChoice: SendOptions['toolChoice'],
): Promise<TurnToRun | Declined | undefined> {
  const { history, settings, signal } = run;
  const last = history.messages.at(-1);
  const followsResult = last?.role === 'user' && history.messages.at(-2)?.role === 'tool';
  if (!followsResult || !canChoose(run, toolChoice)) return undefined;
  const earlier = history.messages.slice(0, -1);
  const request = earlier.findLast((each) => each.role === 'user');
  const [turn] = stepsOf(earlier).slice(-1);
  const waited = request?.withdrawn ? [] : turn.pairings.filter(({ result }) => saysNotRun(result));
  const name = waited[0]?.call.function.name;
  const message = textOf(last.content).trim();
  if (!name || !message || !tools[name]?.execute || !tools[name].needsApproval) return undefined;

  // A chat without examples has read none of its tools' texts, and may have hundreds.
  const own = lessonOf(tools, settings.noToolExamples) ?? { tools: [textsFor(name, tools[name])], noTool: [] };
  const lesson = { ...own, tools: [AGREES, REFUSES, ASKS_FOR_MORE, ...own.tools] };
  const [agrees, refuses] = await classify(run, lesson, message);
  if (!(Math.max(agrees, refuses) > 1 / 2)) return undefined;
  // Another tab may have approved the call, which under a new id would run a second time.
  const key = callKeys(earlier, turn.message)[turn.pairings.indexOf(waited[0])];
  if (await hasStarted(key)) throw startedElsewhere({ id: waited[0].call.id, name }).fault;
  if (refuses > agrees) return { type: 'declined' };

  // A call whose fields are still to be filled takes them from the request, and not from the yes.
  const asBefore = waited.map(({ call }) => ({ answersTo: textOf(request?.content), ...call }));
  return { ...(await unlessStopped(signal, madeAgain(asBefore, tools, history.certainties))), first: 'wait' };
}
