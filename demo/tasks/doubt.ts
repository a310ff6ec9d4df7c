// What becomes of a call that may be wrong: the user is asked about it, or the model is sent back with a hint.
import type { Tool } from 'toolmask';
import { findTask } from './find-task.js';
import { mendNames, type Names } from './mend-names.js';
import { type Objection, objectionTo } from './second-opinion.js';
import type { Task } from './task.js';
import { tasks } from './tasks.js';

/** The page asks before a change that the model found less likely than this. */
export const SURE_ENOUGH = 0.4;

/** The titles that errors have pointed the model to. It follows such a hint whether or not it applies. */
const hinted = new Set<string>();

export function hint(message: string, task?: Task): Error {
  if (task) hinted.add(task.title);
  return new Error(message);
}

/** The model doubts its call or follows a hint, or the name fits its task only in part. */
export function isInDoubt({ title }: { title: string }, { confidence }: { confidence: number }): boolean {
  const { tasks: found, sure } = findTask(title, tasks.value);
  if (found.length !== 1) return false;
  const followsHint = hinted.delete(found[0].title);
  return confidence < SURE_ENOUGH || followsHint || !sure;
}

/** Checks a tool's calls against the user's words. An unsure one may be sent back, and so may any look at the list. */
export function checkedAgainst(request: string, name: string, plain: Tool): Tool {
  const namesOldTask = !name.startsWith('add_') && name !== 'list_tasks';
  const mended = (input: unknown) => (namesOldTask ? mendNames(input as Names, request, tasks.value) : input);
  let objection: Objection | undefined;
  return {
    ...plain,
    needsApproval(input, call) {
      const isOpenToDoubt = call.confidence < SURE_ENOUGH || name === 'list_tasks';
      objection = isOpenToDoubt ? objectionTo({ name, ...(input as Names) }, request, tasks.value) : undefined;
      if (objection || typeof plain.needsApproval !== 'function') return false;
      const meant = mended(input);
      // A mended name is a guess of ours, however sure the model was of its own.
      return plain.needsApproval(meant, meant === input ? call : { ...call, confidence: 0 });
    },
    execute(input, context) {
      if (objection) throw hint(objection.message, objection.task);
      return plain.execute?.(mended(input), context);
    },
  };
}
