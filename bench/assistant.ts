// How often the demo's assistant, on Granite 4.0 350M, leaves the stored list right. docs/demo.md lists the options.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { realModel } from '../scripts/models/index.js';
import { CACHE } from '../scripts/paths.js';
import { isRight } from './assistant/conversation.js';
import { HELD_OUT } from './assistant/held-out.js';
import type { loadAssistant, Outcome } from './assistant/page.js';
import { TUNING } from './assistant/tuning.js';

/** Of the 30 that are held out. */
const TARGET = 26;

const { values } = parseArgs({
  options: {
    set: { type: 'string', default: 'held-out' },
    redo: { type: 'boolean', default: false },
    seconds: { type: 'string', default: 'Infinity' },
  },
});
const conversations = { 'held-out': HELD_OUT, tuning: TUNING }[values.set];
if (!conversations) throw new Error(`--set takes held-out or tuning, not ${values.set}.`);
if (!(Number(values.seconds) > 0)) throw new Error(`--seconds takes a time, not ${values.seconds}.`);

// Outcomes are kept as they come, by what the user said, so that a stopped run goes on where it was.
const path = join(CACHE, `assistant/${values.set}.json`);
mkdirSync(dirname(path), { recursive: true });
const outcomes: Record<string, Outcome> =
  existsSync(path) && !values.redo ? JSON.parse(readFileSync(path, 'utf8')) : {};
const keyOf = ({ messages }: (typeof conversations)[number]): string => messages.join(' / ');

const pending = conversations.filter((conversation) => !outcomes[keyOf(conversation)]);
if (pending.length > 0) {
  const model = await realModel('Granite-4.0-350M');
  await buildLibrary();
  // A page that is not isolated gives the model one thread, which other work on the machine cannot stall.
  await withPage(
    async (page, site) => {
      const assistant = await page.evaluateHandle(
        async ([script, model]) => ((await import(script)).loadAssistant as typeof loadAssistant)(model),
        [await site.moduleUrl(join(import.meta.dirname, 'assistant/page.ts')), site.fileUrl(model)],
      );
      for (const conversation of pending) {
        if (process.uptime() > Number(values.seconds)) break;
        outcomes[keyOf(conversation)] = await assistant.evaluate((hold, given) => hold(given), conversation);
        writeFileSync(path, JSON.stringify(outcomes));
      }
    },
    { isolated: false },
  );
}

const held = conversations.flatMap((conversation) => {
  const outcome = outcomes[keyOf(conversation)];
  return outcome ? { ...conversation, ...outcome, right: isRight(conversation, outcome.list) } : [];
});
for (const { right, transcript } of held) console.log(`${right ? 'right' : 'WRONG'} ${transcript.join('\n      ')}`);

const score = (some: typeof held): string => `${some.filter(({ right }) => right).length} of ${some.length}`;
console.log('\n| Kind | Lists right |\n|---|---|');
for (const kind of new Set(held.map(({ kind }) => kind))) {
  console.log(`| ${kind} | ${score(held.filter((each) => each.kind === kind))} |`);
}
console.log(`| All | ${score(held)} |`);
console.log(`\nQuestions, deletions aside: ${held.reduce((sum, { questions }) => sum + questions, 0)}`);

const left = conversations.length - held.length;
if (left > 0) console.log(`${left} conversations are left. Run this again, without --redo.`);
if (left > 0 || (conversations === HELD_OUT && held.filter(({ right }) => right).length < TARGET)) process.exitCode = 1;
