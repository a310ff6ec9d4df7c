import { ToolmaskError } from '../errors.js';
import { unfinishedTurn, withAllResults } from './history.js';
import { DEFAULT_MAX_TURNS } from './options.js';
import { resumedCalls } from './resume.js';
import { type CallTurn, runCalls } from './run-calls.js';
import { readTools } from './settings.js';
import { throwIfStopped } from './stopping.js';
import { type RunContext, takeTurn } from './take-turn.js';

/** The managed loop: turns and their calls, until the model answers or something stops it. It throws what ends it early. */
export async function loop(run: RunContext, resume: boolean): Promise<'answered' | 'refused' | 'paused'> {
  const { history, options, signal, emit } = run;
  const { toolChoice, maxTurns = DEFAULT_MAX_TURNS } = options;

  const unfinished = resume ? unfinishedTurn(history.messages) : undefined;
  if (unfinished) {
    const waiting = await resumedCalls(unfinished, await readTools(run.settings, signal), signal);
    if (!(await finishTurn(run, waiting))) return 'paused';
  }

  for (let turn = 0; turn < maxTurns; turn++) {
    history.messages = withAllResults(history.messages);
    const reply = await takeTurn(run, turn === 0 || toolChoice === 'none' ? toolChoice : 'auto');
    if (reply.type !== 'calls') {
      throwIfStopped(signal);
      history.messages = [...history.messages, reply.message];
      emit({ type: 'turn-end', messages: history.messages });
      return reply.type === 'answer' ? 'answered' : 'refused';
    }
    if (!(await finishTurn(run, { ...reply, opening: [reply.message] }))) return 'paused';
    throwIfStopped(signal);
  }
  throw new ToolmaskError(
    'max-turns',
    `The model was still calling tools after ${maxTurns} turns. Raise \`maxTurns\`, or call \`send(null)\` to go on.`,
  );
}

/** Announces a turn's calls and runs them. Returns whether every one has its result. */
async function finishTurn({ history, signal, progress, emit }: RunContext, turn: CallTurn): Promise<boolean> {
  throwIfStopped(signal);
  const records = turn.calls.map((call) => ({ ...call }));
  progress.calls.push(...records);
  for (const call of turn.calls) emit({ type: 'call', ...call });

  const finished = await runCalls(turn, history, signal, (index, outcome) => {
    const { id, name } = Object.assign(records[index], outcome);
    emit({ type: 'result', id, name, ...outcome });
  });
  emit({ type: 'turn-end', messages: history.messages });
  return finished;
}
