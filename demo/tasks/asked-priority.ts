import { wordsOf } from './find-task.js';
import type { Task } from './task.js';

const NAMES_A_PRIORITY =
  /priorit|\bprio\b|urgen|importan|critical|asap|\b(high|low|now|rush|hurry|someday|whenever)\b/i;
/** With one of these, a priority may stand once for several tasks. */
const SPEAKS_OF_SEVERAL = /\b(both|all|each|tasks)\b/i;

/**
 * The model's priority for a new task, if the user's request gave that task any. A small model makes a task urgent for
 * no reason, or because the one before it was.
 */
export function askedPriority(priority: Task['priority'], title: string, request: string): Task['priority'] {
  const words = wordsOf(title);
  const parts = request.split(/\band\b|;/i);
  const shared = parts.map((part) => wordsOf(part).filter((word) => words.includes(word)).length);
  const most = Math.max(...shared);
  const isAboutPart = most > 0 && !SPEAKS_OF_SEVERAL.test(request) && !/\band\b/i.test(title);
  const about = isAboutPart ? parts.filter((_, index) => shared[index] === most).join(' ') : request;
  return NAMES_A_PRIORITY.test(about) ? priority : 'normal';
}

/** The priority for an old task. A small model may write "high" where the user plainly said "low", and nothing else. */
export function changedPriority(priority: Task['priority'], request: string): Task['priority'] {
  const saysOnlyLow =
    /\blow[ -]prio/i.test(request) && !/\b(high\w*|top|urgent|normal|not|no|from|and)\b|n['’]t/i.test(request);
  return saysOnlyLow ? 'low' : priority;
}
