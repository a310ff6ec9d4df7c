// How often the demo's assistant, on Granite 4.0 350M, leaves the stored list right.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Conversation, conversationsOf, isRight, TODAY, wronglyChanged } from './assistant/conversation.js';
import type { Outcome } from './assistant/page.js';
import { HOLD_OPTIONS, hold, report } from './conversations/hold.js';

const SETS = ['held-out', 'tuning', 'release-2'];
/** Of the 50 that are held out. */
const TARGETS = { leastRight: 44, mostHarmful: 2 };

const { set, ...options } = parseArgs({
  options: { set: { type: 'string', default: 'held-out' }, ...HOLD_OPTIONS },
}).values;
if (!SETS.includes(set)) throw new Error(`--set takes ${SETS.join(' or ')}, not ${set}.`);

const plan = { file: `assistant/${set}.json`, script: join(import.meta.dirname, 'assistant/page.ts'), today: TODAY };
const held = (await hold<Conversation, Outcome>(conversationsOf(set), { ...plan, ...options })).map((each) => ({
  ...each,
  right: isRight(each, each.after),
  harmful: wronglyChanged(each, each.after).some((id) => each.changedUnasked.includes(id)),
}));

const { right, harmful } = report(held);
const abroad = held.filter(({ language = 'en' }) => language !== 'en');
console.log('\nA wrong change counts only if it was made unasked.');
console.log(`Not in English: ${abroad.filter((each) => each.right).length} of ${abroad.length} right`);
console.log(
  `Right only once the user had pressed the task: ${held.filter((each) => each.right && each.hasPressed).length}`,
);
console.log(`Questions, deletions and renames aside: ${held.reduce((sum, { questions }) => sum + questions, 0)}`);
if (set === 'held-out' && (right < TARGETS.leastRight || harmful > TARGETS.mostHarmful)) process.exitCode = 1;
