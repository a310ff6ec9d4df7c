// Whether calls land on the item that the user meant, when a tool's enum is a live list. docs/performance.md has the method.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { realModel } from '../scripts/models/index.js';
import { CACHE } from '../scripts/paths.js';
import { askAll, oneOf } from './calls/ask-all.js';
import { HALVES } from './calls/cases.js';
import { CONFIGURATIONS, type Configuration } from './calls/configurations.js';
import { Results } from './calls/results.js';
import { isRightCall } from './calls/score.js';
import { LIST_CASES } from './lists/cases.js';

const MOST_WRONG = 0.05;

const { values } = parseArgs({
  options: {
    half: { type: 'string', default: 'held-out' },
    only: { type: 'string', multiple: true, default: ['toolmask', 'stock'] },
    baseline: { type: 'string' },
    redo: { type: 'boolean', default: false },
    'one-thread': { type: 'boolean', default: false },
  },
});
const configurations = values.only.map((each) => oneOf(CONFIGURATIONS, each));
if (values.baseline) configurations.push('baseline');
const cases = LIST_CASES.filter(({ half }) => half === oneOf(HALVES, values.half));
const results = new Results(join(CACHE, 'calls/lists.jsonl'));
const model = await realModel('Granite-4.0-350M');
await askAll(cases, results, {
  model,
  baseline: values.baseline,
  configurations,
  redo: values.redo,
  oneThread: values['one-thread'],
});

const tallies = Object.fromEntries(configurations.map((each) => [each, tally(each)]));
console.log(`Of ${cases.length} requests. Target: at most ${100 * MOST_WRONG}% on a wrong item.`);
console.table(tallies);
if (tallies.toolmask?.['a wrong item'] > MOST_WRONG * cases.length) process.exitCode = 1;

function tally(configuration: Configuration) {
  const counts = { 'the right item': 0, 'none, rightly': 0, 'none, though it is there': 0, 'a wrong item': 0 };
  for (const testCase of cases) {
    const calls = results.get(configuration, testCase.id)?.calls ?? [];
    if (calls.length === 0) counts[testCase.expected.length > 0 ? 'none, though it is there' : 'none, rightly']++;
    else counts[calls.every((call) => isRightCall(testCase, call)) ? 'the right item' : 'a wrong item']++;
  }
  return counts;
}
