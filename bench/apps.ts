// Whether chats choose the right tool, with examples and without. docs/performance.md has the method.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { JSHandle, Page } from '@playwright/test';
import type { Site } from '../e2e/support/site.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { MODEL_NAMES, realModel } from '../scripts/models/index.js';
import { CACHE } from '../scripts/paths.js';
import { readApps } from './apps/apps.js';
import type { Request } from './apps/conversations.js';
import type { Answer, loadAsker, timeLearning } from './apps/page.js';
import { CONFIDENCE, GRANITE_ROWS, OTHER_MODELS_ROWS, SPEED } from './apps/rows.js';
import { oneOf } from './calls/ask-all.js';
import { Results } from './calls/results.js';
import { drawChart } from './chart.js';
import { mean, round } from './statistics.js';

const TIMED_CALLS = 30;

const { values } = parseArgs({
  options: {
    model: { type: 'string', default: 'Granite-4.0-350M' },
    only: { type: 'string', multiple: true },
    baseline: { type: 'string' },
    chart: { type: 'string' },
    redo: { type: 'boolean', default: false },
    'one-thread': { type: 'boolean', default: false },
  },
});
const modelName = oneOf(MODEL_NAMES, values.model);
const model = await realModel(modelName);
const rows = { ...(modelName === 'Granite-4.0-350M' ? GRANITE_ROWS : OTHER_MODELS_ROWS) };
if (values.baseline) rows.baseline = rows.plain;
const parts = [...Object.keys(rows), 'speed'];
const wanted = values.only?.map((name) => oneOf(parts, name)) ?? parts;
const apps = readApps();
const results = new Results<Answer>(join(CACHE, `calls/apps-${modelName}.jsonl`));

const casesOf = (row: string) =>
  apps.flatMap((app) =>
    rows[row].requests(app).map((request, index) => {
      const id = `${app.name}-${index}`;
      return { row, app, request, id, answer: results.get(row, id) };
    }),
  );

await buildLibrary();
await withPage(
  async (page, site) => {
    await askAll(page, site);
    if (wanted.includes('speed')) await reportSpeed(page, site);
  },
  { isolated: !values['one-thread'] },
);
reportRows();
reportConfidence();
if (values.chart) writeFileSync(values.chart, chartOfGains());

async function inPage(page: Page, site: Site, name: string, ...given: unknown[]): Promise<JSHandle> {
  const url = await site.moduleUrl(join(import.meta.dirname, 'apps/page.ts'));
  return page.evaluateHandle(`import('${url}').then((m) => m.${name}(...${JSON.stringify(given)}))`);
}

async function askAll(page: Page, site: Site): Promise<void> {
  if (values.baseline) site.mount('/baseline/', values.baseline);
  const askers: Record<string, JSHandle<Awaited<ReturnType<typeof loadAsker>>>> = {};
  const cases = wanted.filter((row) => row in rows).flatMap(casesOf);
  for (const { row, app, request, id } of cases.filter(({ answer }) => values.redo || !answer)) {
    const folder = row === 'baseline' ? '/baseline/' : '/lib/';
    askers[folder] ??= await inPage(page, site, 'loadAsker', folder, site.fileUrl(model));
    const { examples, isWhole } = rows[row];
    const given = [app, { examples, isWhole }, request] as const;
    results.set(row, id, await askers[folder].evaluate((ask, given) => ask(...given), given));
  }
}

function check(isMet: boolean): string {
  if (!isMet) process.exitCode = 1;
  return isMet ? 'met' : 'MISSED';
}

/** A call that is made twice counts once here: how often to call is not the choice of a tool. */
function judge({ tools: needed }: Request, { tools: called }: Answer) {
  const isWrong = called.some((name) => !needed.includes(name));
  return { isWrong, isRight: !isWrong && needed.every((name) => called.includes(name)) };
}

/** Gives undefined for a row that is not wholly answered. */
function sharesOf(row: string, app?: string) {
  const cases = casesOf(row).filter((each) => !app || each.app.name === app);
  const verdicts = cases.flatMap(({ request, answer }) => (answer ? judge(request, answer) : []));
  if (verdicts.length < cases.length) return undefined;
  const share = (key: 'isRight' | 'isWrong') => mean(verdicts.map((verdict) => Number(verdict[key])));
  return { requests: cases.length, right: share('isRight'), wrong: share('isWrong') };
}

function percent(share = Number.NaN): string {
  return `${(100 * share).toFixed(1)}%`;
}

function reportRows(): void {
  const table = Object.entries(rows).flatMap(([row, { leastRight = 0, mostWrong = 1 }]) => {
    const shares = sharesOf(row);
    if (!shares) return [];
    const { requests, right, wrong } = shares;
    const least = typeof leastRight === 'number' ? leastRight : (sharesOf(leastRight[0])?.right ?? NaN) + leastRight[1];
    const byApp = Object.fromEntries(apps.map(({ name }) => [name, percent(sharesOf(row, name)?.right)]));
    const target = least > 0 ? check(right >= least && wrong <= mostWrong) : '';
    return { row, requests, right: percent(right), 'a wrong call': percent(wrong), ...byApp, target };
  });
  console.table(table);
}

function chartOfGains(): string {
  const panel = (title: string, key: 'right' | 'wrong') => {
    const of = (row: string): number => {
      const shares = sharesOf(row);
      if (!shares) throw new Error(`The chart needs the whole of a row that is not answered. Add \`--only ${row}\`.`);
      return 100 * shares[key];
    };
    const theirs = of(values.baseline ? 'baseline' : 'plain');
    const pairs = ['0', '5', '10'].map((row) => ({ label: `${row} a tool`, ours: of(row), theirs }));
    return { title: `${title}, % of requests`, pairs };
  };
  return drawChart({
    title: 'What examples gain',
    names: { ours: 'With examples', theirs: 'Without' },
    panels: [panel('The right tool, or rightly none', 'right'), panel('A wrong call', 'wrong')],
    full: 100,
  });
}

function reportConfidence(): void {
  const { row, sure, leastRight, leastOfNeeded } = CONFIDENCE;
  if (!(row in rows && sharesOf(row))) return;
  const cases = casesOf(row);
  const sureCalls = cases.filter(({ answer }) => (answer?.confidence ?? 0) >= sure);
  const right = sureCalls.filter(({ request, answer }) => answer?.tools[0] === request.tools[0]).length;
  const ofNeeded = right / cases.filter(({ request }) => request.tools.length > 0).length;
  console.log(
    `Calls with a confidence of ${sure} or more: ${percent(right / sureCalls.length)} are right, and those are ` +
      `${percent(ofNeeded)} of the calls needed: ${check(right >= leastRight * sureCalls.length && ofNeeded >= leastOfNeeded)}`,
  );
}

async function reportSpeed(page: Page, site: Site): Promise<void> {
  const [app] = apps.filter(({ name }) => name === 'organiser');
  const requests = app.requests.filter(({ tools }) => tools.length > 0).slice(0, TIMED_CALLS);
  const handle = await inPage(page, site, 'timeLearning', site.fileUrl(model), app, requests);
  const times: Awaited<ReturnType<typeof timeLearning>> = await handle.jsonValue();
  const [call, learning] = [times.learntCall / times.plainCall, times.learning / times.reading];
  console.table(Object.fromEntries(Object.entries(times).map(([name, time]) => [name, round(time)])));
  console.log(`A learnt call takes ${round(call)} times a plain one: ${check(call <= SPEED.mostCall)}`);
  console.log(`Learning takes ${round(learning)} times the prompt's reading: ${check(learning <= SPEED.mostLearning)}`);
  console.log(
    `After a reload it takes ${Math.round(times.reloading)} ms: ${check(times.reloading < SPEED.mostReloading)}`,
  );
}
