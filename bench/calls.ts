// How many questions of the Berkeley Function Calling Leaderboard get the right calls from a real model: with toolmask,
// with its mask off, and with stock wllama's own tool calling. docs/development.md lists the options.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { corpusPath, NO_CORPUS } from '../scripts/corpus.js';
import { MODEL_NAMES, realModel, WEIGHT_TYPES } from '../scripts/models/index.js';
import { CACHE } from '../scripts/paths.js';
import { readCases } from './calls/cases.js';
import { CONFIGURATIONS, createAsker } from './calls/configurations.js';
import { report } from './calls/report.js';
import { Results } from './calls/results.js';
import { isRight } from './calls/score.js';

const { values } = parseArgs({
  options: {
    model: { type: 'string', default: 'Granite-4.0-350M' },
    weights: { type: 'string', default: 'Q8_0' },
    cases: { type: 'string', default: '40' },
    only: { type: 'string', multiple: true, default: [...CONFIGURATIONS] },
    redo: { type: 'boolean', default: false },
    'one-thread': { type: 'boolean', default: false },
  },
});
const name = oneOf(MODEL_NAMES, values.model);
const weights = oneOf(WEIGHT_TYPES, values.weights);
const configurations = values.only.map((each) => oneOf(CONFIGURATIONS, each));
if (!/^[1-9]\d*$/.test(values.cases)) throw new Error(`--cases takes a count, not ${values.cases}.`);

const casesPath = corpusPath('bfcl/cases.jsonl');
if (!casesPath) throw new Error(`${NO_CORPUS}.`);
// SmolLM2's own template drops tools, so stock wllama would never see them. Qwen2.5's is the same ChatML, with tools.
const template = name.startsWith('SmolLM2')
  ? corpusPath('templates/templates/Qwen-Qwen2.5-7B-Instruct.jinja')
  : undefined;

const cases = readCases(casesPath).slice(0, Number(values.cases));
const results = new Results(join(CACHE, `calls/${name}-${weights}.jsonl`));
// Configurations take turns on each case, so that other work on the machine slows them alike.
const pending = cases
  .flatMap((testCase) => configurations.map((configuration) => ({ testCase, configuration })))
  .filter(({ testCase, configuration }) => values.redo || !results.get(configuration, testCase.id));

if (pending.length > 0) {
  const model = await realModel(name, weights);
  await buildLibrary();
  await withPage(
    async (page, site) => {
      const ask = createAsker(page, site, { model, template });
      for (const { testCase, configuration } of pending) {
        const answer = await ask(configuration, testCase);
        results.set(configuration, testCase.id, answer);
        const verdict = isRight(testCase, answer) ? 'right' : 'wrong';
        console.log(`${testCase.id} ${configuration}: ${verdict} in ${answer.seconds.toFixed(0)} s`);
      }
    },
    { isolated: !values['one-thread'] },
  );
}
if (!report(cases, results)) process.exitCode = 1;

function oneOf<Choice extends string>(choices: readonly Choice[], given: string): Choice {
  const choice = choices.find((each) => each === given);
  if (!choice) throw new Error(`Expected one of ${choices.join(', ')}, not ${given}.`);
  return choice;
}
