import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type Browser, chromium } from '@playwright/test';
import puppeteer from 'puppeteer-core';
import { STOCK_WASM } from '../../e2e/engine/stock-urls.js';
import { type Site, startSite } from '../../e2e/support/site.js';
import { findFirefox, launchOptions } from '../../scripts/browser.js';
import { peakGrowth } from '../load/memory.js';
import { median } from '../statistics.js';
import type { Speed } from './engines.js';
import type { Exchange } from './page.js';

export const SETUPS = ['two threads', 'one thread', 'compat build', 'Firefox'] as const;
type Setup = (typeof SETUPS)[number];

const PEERS = { wllama: STOCK_WASM, 'llama.node': fileURLToPath(import.meta.resolve('@fugood/node-llama-wasm')) };
export type Peer = keyof typeof PEERS;

/** A peer, or the folder of a built library. */
type Entrant = Peer | { readonly library: string };

interface Contest {
  readonly entrants: readonly Entrant[];
  readonly model: string;
  readonly setup?: Setup;
  /** Only in Chromium. */
  readonly measuresMemory?: boolean;
}

interface Contender {
  readonly isPeer: boolean;
  /** How far Chromium's resident memory rose, in bytes. */
  readonly memory?: number;
  call<Result>(name: string, ...values: unknown[]): Promise<Result>;
}

const PROMPT_TOKENS = 190;
/** A browser optimises the engine during its first second or so. */
const WARM_UP_TOKENS = 40;
/** Peers are slow, and so vary less. */
const ROUNDS = { library: 7, peer: 1 };
const EXCHANGES = 3;
/** llama.cpp's threads spin for a while after their work, which would slow the next contender. */
const REST_MS = 250;

/** Each entrant's median speeds. */
export function timeSpeeds(contest: Contest): Promise<(Speed & { memory?: number })[]> {
  return withContenders(contest, async (contenders) => {
    const rounds = await takeTurns(contenders, ROUNDS, ({ call }) => call<Speed>('measure', PROMPT_TOKENS));
    return rounds.map((speeds, index) => ({
      reading: median(speeds.map(({ reading }) => reading)),
      writing: median(speeds.map(({ writing }) => writing)),
      memory: contenders[index].memory,
    }));
  });
}

/** Each entrant's exchanges, after one that fills its cache. */
export function timeExchanges(contest: Contest): Promise<Exchange[][]> {
  return withContenders(contest, async (contenders) => {
    const counts = { library: EXCHANGES + 1, peer: EXCHANGES + 1 };
    const rounds = await takeTurns(contenders, counts, ({ call }, round) => call<Exchange>('exchange', round));
    return rounds.map((exchanges) => exchanges.slice(1));
  });
}

/** They take turns, so that other work on the machine slows them alike. */
async function takeTurns<Result>(
  contenders: readonly Contender[],
  counts: typeof ROUNDS,
  run: (contender: Contender, round: number) => Promise<Result>,
): Promise<Result[][]> {
  const results = contenders.map((): Result[] => []);
  for (let round = 0; round < counts.library; round++) {
    for (const [index, contender] of contenders.entries()) {
      if (contender.isPeer && round >= counts.peer) continue;
      await sleep(REST_MS);
      results[index].push(await run(contender, round));
    }
  }
  return results;
}

/** Loads and warms up each entrant in a browser of its own. */
async function withContenders<T>(contest: Contest, work: (contenders: Contender[]) => Promise<T>): Promise<T> {
  const { entrants, model, setup = 'two threads', measuresMemory } = contest;
  const opened: { close(): Promise<unknown> }[] = [];
  try {
    const contenders: Contender[] = [];
    for (const entrant of entrants) {
      const site = await startSite({ isolated: setup !== 'one thread' });
      opened.unshift(site);
      const browser =
        setup === 'Firefox'
          ? await puppeteer.launch({ browser: 'firefox', executablePath: findFirefox() })
          : await chromium.launch(launchOptions());
      opened.unshift(browser);
      const page: { goto(url: string): unknown; evaluate(code: string): Promise<unknown> } = await browser.newPage();
      await page.goto(site.url);
      const module = await site.moduleUrl(join(import.meta.dirname, 'page.ts'));
      const call = <Result>(name: string, ...values: unknown[]) =>
        page.evaluate(
          `import('${module}').then((page) => page.${name}(...${JSON.stringify(values)}))`,
        ) as Promise<Result>;

      const isPeer = typeof entrant === 'string';
      const engine = isPeer
        ? [entrant, site.fileUrl(PEERS[entrant])]
        : ['toolmask', await serveLibrary(site, entrant.library, setup)];
      const warmUp = async (): Promise<void> => {
        await call('load', ...engine, site.fileUrl(model));
        await call('measure', measuresMemory ? PROMPT_TOKENS : isPeer ? 1 : WARM_UP_TOKENS);
      };
      // Watching memory takes processor time, so it ends before anything is timed.
      const memory = measuresMemory ? await peakGrowth(browser as Browser, warmUp) : void (await warmUp());
      contenders.push({ isPeer, memory, call });
    }
    return await work(contenders);
  } finally {
    for (const each of opened) await each.close();
  }
}

async function serveLibrary(site: Site, folder: string, setup: Setup): Promise<string> {
  site.mount('/contender/', folder);
  if (setup === 'compat build') {
    const script = `delete WebAssembly.Suspending;${await readFile(join(folder, 'worker.js'), 'utf8')}`;
    site.route('/contender/worker.js', (_, response) =>
      response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script),
    );
  }
  return '/contender/';
}
