import { fieldSetOf } from '../../plan/tools/field-set.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Message } from '../../template/messages.js';
import type { Choice } from './lesson.js';

/** What is left of a tool's chance, by how much of a name the message has. It turns only a choice that was in doubt. */
const KEPT = { whole: 1 / 4, part: 1 / 2 };

/**
 * The examples know nothing of the app's data, so "push ring the bank to Monday" looks much like a new task to them. A
 * message that names an item which is there already is less likely to need a tool that makes a new one.
 */
export async function withItemsWeighed(choice: Choice, tools: Tools, messages: readonly Message[]): Promise<Choice> {
  const sets = Object.entries(tools).map(([name, { input }]) => ({ name, fields: fieldSetOf(input) }));
  if (!sets.some(({ fields }) => fields?.makesNew)) return choice;
  const named = await Promise.all(sets.map(({ name, fields }) => fields?.namesItem({ name, tools, messages })));
  const kept = Math.min(...named.map((share) => (share ? KEPT[share] : 1)));
  const weights = choice.chances.map((chance, index) => (sets[index]?.fields?.makesNew ? chance * kept : chance));
  const total = weights.reduce((sum, weight) => sum + weight);
  return { ...choice, chances: weights.map((weight) => weight / total) };
}
