// A small model may take "The playlist is complete" for a question or a new task, or answer a greeting with a task of
// its own. A few English words are enough to notice that. They only ever send the model back: it makes every call itself.
import { findTask, wordsOf } from './find-task.js';
import type { Task } from './task.js';

const ADDS = /\b(add|new|create|remind|remember|put|must|(need|have|got) to)\b/i;
const STARTS_WITH_ADDING = /^\W*(please )?(add|put|create|remind me to)\b(?!.*\b(show|what)\b)/i;
const ASKS = /^\W*(what|which|is|are|do|did|have|has|how|show|list)\b/i;
const UNTICKS =
  /\b(un-?(tick|check|mark|do|finish)\w*|re-?open|incomplete)\b|(\bnot|n['’]t)\b.*\b(done|finish|complete)/i;
const WORDS_FOR = {
  mark_task_done: /\b(done|finish(ed)?|completed?|tick(ed)?|(check|cross)\w*\b.*\boff)\b/i,
  mark_task_not_done: UNTICKS,
  change_priority: /priorit|urgent/i,
  delete_task: /\b(delete|remove|erase|rid of|off (my|the) list)\b/i,
};

export interface Objection {
  /** For the model to read. */
  readonly message: string;
  /** The task that the message points the model to. */
  readonly task?: Task;
}

/** Why a call does not seem to be what the user's request asked for, if it does not. */
export function objectionTo(
  { name, title }: { name: string; title?: string },
  request: string,
  list: readonly Task[],
): Objection | undefined {
  if (ADDS.test(request)) {
    const onlyLooks = name === 'list_tasks' && STARTS_WITH_ADDING.test(request);
    return onlyLooks ? { message: 'The user asked for a new task. Call add_new_task.' } : undefined;
  }
  const meant = ASKS.test(request) ? [] : toolsNamedBy(request);
  if (meant.length === 0) {
    const spoken = wordsOf(request);
    const isMadeUp = name.startsWith('add_') && !wordsOf(title ?? '').some((word) => spoken.includes(word));
    return isMadeUp ? { message: 'The user did not ask for this task. Answer the user.' } : undefined;
  }
  const { tasks } = findTask(title ?? request, list);
  if (meant.length > 1 || meant[0] === name || tasks.length !== 1) return undefined;
  return { message: `"${tasks[0].title}" is on the list. Call ${meant[0]} for it.`, task: tasks[0] };
}

function toolsNamedBy(request: string): string[] {
  const names = Object.entries(WORDS_FOR).flatMap(([name, words]) => (words.test(request) ? name : []));
  return UNTICKS.test(request) ? names.filter((name) => name !== 'mark_task_done') : names;
}
