// How many questions of the Berkeley Function Calling Leaderboard get the right calls from a real model, and how soon,
// with toolmask and with stock wllama's own tool calling.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { corpusPath, NO_CORPUS } from '../scripts/corpus.js';
import { MODEL_NAMES } from '../scripts/models/index.js';
import { quantisedModel } from '../scripts/models/quantise.js';
import { CACHE } from '../scripts/paths.js';
import { askAll, oneOf } from './calls/ask-all.js';
import { HALVES, readCases } from './calls/cases.js';
import { CONFIGURATIONS } from './calls/configurations.js';
import { report } from './calls/report.js';
import { Results } from './calls/results.js';

const { values } = parseArgs({
  options: {
    model: { type: 'string', default: 'Granite-4.0-350M' },
    weights: { type: 'string', default: 'Q8_0' },
    cases: { type: 'string', default: '40' },
    half: { type: 'string', multiple: true, default: [...HALVES] },
    only: { type: 'string', multiple: true, default: ['toolmask', 'stock'] },
    baseline: { type: 'string' },
    redo: { type: 'boolean', default: false },
    'one-thread': { type: 'boolean', default: false },
  },
});
const name = oneOf(MODEL_NAMES, values.model);
const halves = values.half.map((each) => oneOf(HALVES, each));
const configurations = values.only.map((each) => oneOf(CONFIGURATIONS, each));
if (values.baseline) configurations.push('baseline');
if (!/^[1-9]\d*$/.test(values.cases)) throw new Error(`--cases takes a count, not ${values.cases}.`);

const casesPath = corpusPath('bfcl/cases.jsonl');
if (!casesPath) throw new Error(`${NO_CORPUS}.`);
// SmolLM2's own template drops tools, so stock wllama would never see them. Qwen2.5's is the same ChatML, with tools.
const template = name.startsWith('SmolLM2')
  ? corpusPath('templates/templates/Qwen-Qwen2.5-7B-Instruct.jinja')
  : undefined;

const allCases = readCases(casesPath);
const cases = allCases.slice(0, Number(values.cases)).filter(({ half }) => halves.includes(half));
const results = new Results(join(CACHE, `calls/${name}-${values.weights}.jsonl`));
await askAll(cases, results, {
  model: await quantisedModel(name, values.weights),
  template,
  baseline: values.baseline,
  allTools: allCases.flatMap(({ tools }) => tools),
  configurations,
  redo: values.redo,
  oneThread: values['one-thread'],
});
if (!report(cases, results, configurations)) process.exitCode = 1;
