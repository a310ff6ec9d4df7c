/**
 * Runs the calls of one turn, in order, up to the first that must wait for the app.
 *
 * A handler may pay or send something, so it must never run twice, even if the page closes at the worst moment and the
 * app restores what it last saved. The history therefore always says how far the turn has come, by a stage on the next
 * call that has no result:
 *
 *   'queued'   A run is working on the turn, and this call's handler has not started. After a reload it may run.
 *   'started'  Its handler may have started. After a reload it is recorded as cancelled.
 *   no stage   No run is working on the turn, so the call waits for the app.
 *
 * The app gets the messages with an event at each of these steps, and has a moment to save them before a handler
 * starts. An abort gives every call that is left a result that says so, since templates need a result for each call.
 *
 * A history may be stale, as in a second tab, so each call is also claimed in the origin's record of started calls.
 */
import { type FieldSet, fieldSetOf } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import { throwIfStopped, unlessStopped, whenAborted } from '../async/abort.js';
import type { Call, RunResult } from '../events.js';
import type { HistoryStep } from '../history/history.js';
import { askApp } from '../prompt/live-options.js';
import type { RunContext } from '../run-context.js';
import { cancelled, execute, type SettledCall, startedElsewhere } from './execute.js';
import { OpenTurn } from './open-turn.js';
import { ASKED, storedInput } from './pending.js';
import { repeatsIn } from './repeated-calls.js';
import { callKeys, claimCall, hasStarted, releaseCall } from './started-calls.js';

/** What to do with a call: run it, pause before it, or record what the app has said in its place. */
type Action = 'run' | 'wait' | SettledCall;

export interface TurnOfCalls {
  readonly step: HistoryStep;
  /** The valid calls, by their position in the turn. Those that already have a result are left out. */
  readonly calls: readonly Call[];
  readonly tools: Tools;
  /** What to do with the next call, where the app has decided that already. Otherwise its tool decides. */
  readonly first?: Action;
  /** What to throw once `first` is recorded, because a later call of the turn is no longer valid. */
  readonly fault?: unknown;
}

/** Returns false if a call must wait for the app, and true once every call has a result. */
export async function runCalls(
  run: RunContext,
  { step, tools, first, fault, ...turnOfCalls }: TurnOfCalls,
): Promise<boolean> {
  const calls = turnOfCalls.calls.slice();
  const { history, signal, resultSoFar, emit } = run;
  throwIfStopped(signal);
  const repeats = repeatsIn(step, history.messages);
  const turn = new OpenTurn(history, step);
  history.certainties = new Map(
    calls.flatMap(({ id, confidence, alternatives }) => [[id, { confidence, ...(alternatives && { alternatives }) }]]),
  );
  const announced: RunResult['calls'] = [];
  const announce = (index: number) => {
    if (announced[index]) return;
    announced[index] = { ...calls[index] };
    resultSoFar.calls.push(announced[index]);
    emit({ type: 'call', ...calls[index] });
  };
  const report = (index: number, { outcome }: SettledCall) => {
    const { id, name } = Object.assign(announced[index], outcome);
    emit({ type: 'result', id, name, ...outcome });
  };
  const offerToSave = () => emit({ type: 'turn-end', messages: history.messages });

  let running: number | undefined;
  let leaveHandler = () => {};
  const unfinished = new Map<number, SettledCall>();
  const recordUnfinished = () =>
    turn.amend(Object.fromEntries([...unfinished].map(([index, { message }]) => [index, message])));
  const keys = callKeys(history.messages, step.message);
  turn.record('queued');
  // The calls are cancelled within `abort()`, so a history that the app reads or assigns next is already whole.
  const stopListening = whenAborted(signal, () => {
    for (const index of turn.unanswered) unfinished.set(index, cancelled(calls[index], index === running));
    recordUnfinished();
    // A handler has until the next task to react to the abort. The run does not wait for one that ignores it.
    setTimeout(() => leaveHandler());
  });

  async function runHandler(index: number): Promise<SettledCall | undefined> {
    const call = calls[index];
    const key = keys[index];
    if (!(await claimCall(key))) return startedElsewhere(call);
    if (!signal.aborted) {
      emit({ type: 'call-start', id: call.id, name: call.name, messages: history.messages });
      await run.delivered();
    }
    if (signal.aborted) return void (await releaseCall(key));
    running = index;
    return new Promise((resolve) => {
      leaveHandler = () => resolve(undefined);
      run.callApp(() => execute(tools[call.name], call, signal)).then(resolve);
    });
  }

  /** A denial must not say that a call did not run, if another tab has run it. */
  async function confirmed(index: number, settled: SettledCall): Promise<SettledCall> {
    const isUntrue = settled.outcome.error?.code === 'denied' && (await hasStarted(keys[index]));
    return isUntrue ? startedElsewhere(calls[index]) : settled;
  }

  /** Whether the turn was saved before its tools had fields, so that its arguments need not be the user's words. */
  let predatesFields = false;

  /** Gives a call its fields' values, or returns false if the user must be asked. The calls before it may change the data. */
  async function settleFields(index: number, fields: FieldSet, isApproved: boolean): Promise<boolean> {
    const { name, input } = calls[index];
    const { call } = step.pairings[index];
    const scene = { name, tools, messages: history.messages, words: call.answersTo };
    predatesFields ||= isApproved && !call.fields;
    const filled = call.fields ?? (await fields[predatesFields ? 'adopt' : 'fill'](storedInput(call), scene));
    const values = filled.open.length === 0 && (await fields.values(filled, name));
    throwIfStopped(signal);
    turn.fill(index, filled);
    if (values) calls[index] = { ...calls[index], input: { ...(input as object), ...values } };
    else turn.record('queued', { [index]: { role: 'tool', tool_call_id: call.id, content: ASKED } });
    return Boolean(values);
  }

  let laterFault: SettledCall['fault'];
  let isElsewhere = false;
  try {
    for (let given = first; turn.unanswered.length > 0; given = undefined) {
      if (fault && !given) throw fault;
      const [index] = turn.unanswered;
      if (isElsewhere) given = startedElsewhere(calls[index]);
      given ??= repeats[index];
      const fields = (!given || given === 'run') && fieldSetOf(tools[calls[index].name].input);
      if (fields && !(await unlessStopped(signal, settleFields(index, fields, given === 'run')))) continue;
      const action = given ?? (await actionFor(calls[index], tools, run));
      throwIfStopped(signal);
      turn.record(action === 'wait' ? undefined : 'started');
      // The app may have appended this call's result meanwhile.
      if (turn.unanswered[0] !== index) continue;
      announce(index);
      if (action === 'wait') {
        if (laterFault) throw laterFault;
        offerToSave();
        return false;
      }

      const settled = action === 'run' ? await runHandler(index) : await confirmed(index, action);
      if (signal.aborted || !settled) {
        if (settled) unfinished.set(index, settled);
        break;
      }
      running = undefined;
      laterFault ??= settled.fault;
      isElsewhere ||= settled.fault?.code === 'not-pending';
      turn.record('queued', { [index]: settled.message });
      report(index, settled);
      offerToSave();
    }
  } catch (thrown) {
    if (!signal.aborted) {
      // A function of the app's has thrown, or a stored call is invalid. The call then waits, for the app to approve or deny.
      turn.record(undefined);
      offerToSave();
      throw thrown;
    }
  } finally {
    stopListening();
  }

  if (unfinished.size > 0) {
    recordUnfinished();
    for (const index of unfinished.keys()) announce(index);
    for (const [index, settled] of unfinished) report(index, settled);
    offerToSave();
  }
  if (laterFault && !signal.aborted) throw laterFault;
  return true;
}

async function actionFor({ id, name, input, confidence }: Call, tools: Tools, run: RunContext): Promise<Action> {
  const { execute: handler, needsApproval } = tools[name];
  if (!handler) return 'wait';
  const ask = () =>
    typeof needsApproval === 'function'
      ? needsApproval.call(tools[name], input, { signal: run.signal, callId: id, confidence })
      : needsApproval;
  return (await askApp('needsApproval', ask, run)) ? 'wait' : 'run';
}
