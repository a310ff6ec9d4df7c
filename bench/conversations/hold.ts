/** Holds conversations with an assistant in a page, on Granite 4.0 350M, and says how many ended right. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withPage } from '../../e2e/support/with-page.js';
import buildLibrary from '../../scripts/build-library.js';
import { realModel } from '../../scripts/models/index.js';
import { CACHE } from '../../scripts/paths.js';

/** The options that these benchmarks share, for `parseArgs`. */
export const HOLD_OPTIONS = {
  redo: { type: 'boolean', default: false },
  seconds: { type: 'string', default: 'Infinity' },
} as const;

export interface Plan {
  /** Where outcomes are kept, under the cache. */
  readonly file: string;
  /** A module whose `loadAssistant(modelUrl)` gives a function from a conversation to its outcome. */
  readonly script: string;
  readonly today: Date;
  readonly redo: boolean;
  /** No conversation starts after this time. */
  readonly seconds: string;
}

/** Outcomes are kept as they come, by what the user said, so that a stopped run goes on where it was. */
export async function hold<Conversation extends { readonly messages: readonly string[] }, Outcome>(
  conversations: readonly Conversation[],
  { file, script, today, redo, seconds }: Plan,
): Promise<(Conversation & Outcome)[]> {
  if (!(Number(seconds) > 0)) throw new Error(`--seconds takes a time, not ${seconds}.`);
  const path = join(CACHE, file);
  mkdirSync(dirname(path), { recursive: true });
  const outcomes: Record<string, Outcome> = existsSync(path) && !redo ? JSON.parse(readFileSync(path, 'utf8')) : {};
  const keyOf = ({ messages }: Conversation): string => messages.join(' / ');

  const pending = conversations.filter((conversation) => !outcomes[keyOf(conversation)]);
  if (pending.length > 0) {
    const model = await realModel('Granite-4.0-350M');
    await buildLibrary();
    // A page that is not isolated gives the model one thread, which other work on the machine cannot stall.
    await withPage(
      async (page, site) => {
        await page.clock.setFixedTime(today);
        const assistant = await page.evaluateHandle(
          async ([script, model]) => (await import(script)).loadAssistant(model),
          [await site.moduleUrl(script), site.fileUrl(model)],
        );
        for (const conversation of pending) {
          if (process.uptime() > Number(seconds)) break;
          outcomes[keyOf(conversation)] = await assistant.evaluate((hold, given) => hold(given), conversation);
          writeFileSync(path, JSON.stringify(outcomes));
        }
      },
      { isolated: false },
    );
  }

  const held = conversations.flatMap((each) => (outcomes[keyOf(each)] ? { ...each, ...outcomes[keyOf(each)] } : []));
  if (held.length < conversations.length) {
    console.log(`${conversations.length - held.length} conversations are left. Run this again, without --redo.`);
    process.exitCode = 1;
  }
  return held;
}

export interface Verdict {
  readonly kind: string;
  readonly right: boolean;
  /** It made a wrong change. */
  readonly harmful: boolean;
  readonly transcript: readonly string[];
}

/** Prints each transcript, and then the scores by kind. It gives the totals. */
export function report(verdicts: readonly Verdict[]): { right: number; harmful: number } {
  for (const { right, harmful, transcript } of verdicts) {
    console.log(`${right ? 'right' : harmful ? 'HARM ' : 'WRONG'} ${transcript.join('\n      ')}`);
  }
  const row = (name: string, some: readonly Verdict[]) => {
    const [right, harmful] = [some.filter((each) => each.right).length, some.filter((each) => each.harmful).length];
    console.log(`| ${name} | ${right} of ${some.length} | ${harmful} |`);
    return { right, harmful };
  };
  console.log('\n| Kind | Right | With a wrong change |\n|---|---|---|');
  for (const name of new Set(verdicts.map(({ kind }) => kind))) {
    const some = verdicts.filter(({ kind }) => kind === name);
    row(name, some);
  }
  return row('All', verdicts);
}
