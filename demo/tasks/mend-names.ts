import { findTask, wordsOf } from './find-task.js';
import type { Task } from './task.js';

export interface Names {
  readonly title: string;
  readonly new_title?: string;
}

/** Where the model's name for an old task fits none or several, the user's own words may still say which is meant. */
export function mendNames<Input extends Names>(input: Input, request: string, list: readonly Task[]): Input {
  const { title, new_title } = input;
  const found = findTask(title, list).tasks;
  if (found.length === 1) return input;
  if (new_title !== undefined) {
    // In "Rename the pizzas to Order sushi", the model may take the one whole title for the old one.
    const spoken = request.toLowerCase().replace(/["“”]|[\s.!?]+$/g, '');
    const isSwapped = found.length === 0 && spoken.endsWith(` to ${title.toLowerCase()}`);
    return isSwapped ? { ...input, title: new_title, new_title: title } : input;
  }
  const spokenOf = findTask(request, wordsOf(title).length === 0 ? list : found).tasks;
  return spokenOf.length === 1 ? { ...input, title: spokenOf[0].title } : input;
}
