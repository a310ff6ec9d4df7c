// Whether fields give right arguments, keep the cache, and what a reply saves. docs/performance.md has the method.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { realModel } from '../scripts/models/index.js';
import { CACHE } from '../scripts/paths.js';
import { oneOf } from './calls/ask-all.js';
import { Results } from './calls/results.js';
import { type Answer, ask, HALVES, judge, readBookings, WAYS } from './fields/bookings.js';
import { builtLibrary } from './fields/library.js';
import { CLIENTS, DOUBLE, type Page, SINGLE, salon } from './fields/salon.js';
import { mean, round, sum } from './statistics.js';

const TARGETS = { leastRight: 0.85, mostWrong: 0.06, mostTimeWithReply: 0.6 };
const PARTS = [...WAYS, 'cache', 'reply', 'second'] as const;
/** The messages that the cache and the reply are tried on. */
const MESSAGES = SINGLE.slice(0, 6);

const { values } = parseArgs({
  options: {
    only: { type: 'string', multiple: true },
    half: { type: 'string', default: 'held-out' },
    redo: { type: 'boolean', default: false },
  },
});
const wanted = values.only?.map((name) => oneOf(PARTS, name)) ?? PARTS;
const library = await builtLibrary();
const model = await library.loadModel(await realModel('Granite-4.0-350M'), { contextSize: 4096, device: 'cpu' });

for (const way of WAYS) if (wanted.includes(way)) await reportBookings(way);
if (wanted.includes('cache')) await reportCache();
if (wanted.includes('reply')) await reportReply();
if (wanted.includes('second')) await reportSecondRequests();
await model.dispose();

function check(isMet: boolean): string {
  if (!isMet) process.exitCode = 1;
  return isMet ? 'met' : 'MISSED';
}

async function reportBookings(way: (typeof WAYS)[number]): Promise<void> {
  const results = new Results<Answer>(join(CACHE, 'calls/fields.jsonl'));
  const verdicts: ReturnType<typeof judge>[] = [];
  for (const booking of readBookings(oneOf(HALVES, values.half))) {
    const known = values.redo ? undefined : results.get(way, booking.id);
    const answer = known ?? (await ask(library, model, way, booking));
    if (!known) results.set(way, booking.id, answer);
    verdicts.push(judge(booking, answer));
  }
  const [right, wrong] = (['isRight', 'isWrong'] as const).map((key) => mean(verdicts.map((each) => +each[key])));
  const target = way === 'fields' ? `: ${check(right >= TARGETS.leastRight && wrong <= TARGETS.mostWrong)}` : '';
  console.log(
    `${way}, ${verdicts.length} requests: ${round(100 * right)}% wholly right, ${round(100 * wrong)}% with a wrong value${target}`,
  );
}

/** Changes the data and the selection before each message. Each prompt must start with all of the one before it. */
async function reportCache(): Promise<void> {
  const page: Page = { clients: [...CLIENTS] };
  const chat = model.chat(salon(library, page, true));
  const readAgain: number[] = [];
  let before = 0;
  for (const [index, message] of MESSAGES.entries()) {
    page.clients.push(`Newcomer ${index}`);
    page.selected = CLIENTS[index % CLIENTS.length];
    const { usage } = await chat.send(message).result;
    readAgain.push(Math.max(0, before - usage.cachedTokens));
    before = usage.promptTokens;
  }
  console.log(
    `Tokens read a second time, in ${MESSAGES.length} messages: ${sum(readAgain)}: ${check(!sum(readAgain))}`,
  );
}

/** Each message goes to a new chat, after a first round in which the tools are read and the parsers warm up. */
async function reportReply(): Promise<void> {
  const times = { with: 0, without: 0 };
  const send = (message: string, hasReplies: boolean) =>
    model.chat(salon(library, { clients: CLIENTS }, hasReplies)).send(message).result;
  for (const message of MESSAGES) await send(message, true);
  for (const key of ['with', 'without'] as const) {
    for (const message of MESSAGES) {
      const start = performance.now();
      const { calls } = await send(message, key === 'with');
      times[key] += performance.now() - start;
      if (calls.length === 0) throw new Error(`"${message}" led to no call, so it says nothing about replies.`);
    }
  }
  const ratio = times.with / times.without;
  const [quick, slow] = [times.with, times.without].map((total) => Math.round(total / MESSAGES.length));
  console.log(
    `An exchange takes ${quick} ms with a reply and ${slow} ms without, or ${round(ratio)} times: ${check(ratio <= TARGETS.mostTimeWithReply)}`,
  );
}

/** Whether a message gets a call for each of its requests, and no other. */
async function reportSecondRequests(): Promise<void> {
  const options = salon(library, { clients: CLIENTS }, true, true);
  for (const [needed, messages] of [SINGLE, DOUBLE].map((each, at) => [at + 1, each] as const)) {
    let right = 0;
    for (const message of messages) {
      const chat = model.chat(options);
      await chat.send(message).result;
      const calls = chat.messages.flatMap((each) => (each.role === 'assistant' && each.tool_calls) || []);
      if (calls.length === needed) right++;
      else console.log(message, ...calls.map((call) => `${call.function.name} ${call.function.arguments}`));
    }
    console.log(`Of ${messages.length} messages that need ${needed} calls, ${right} get that many.`);
  }
}
