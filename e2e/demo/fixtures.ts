// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { build, type Plugin } from 'vite';
import { randomModel } from '../../scripts/models/index.js';
import { ROOT } from '../../scripts/paths.js';
import { installEngineBrake } from '../support/engine-brake.js';
import { STRICT_CSP, startServer } from '../support/server.js';
import { DemoPage } from './demo-page.js';
import { recitingModel } from './reciting-model.js';

export { expect };

export const SUB_PATH = '/apps/toolmask/';
export const TITLE = 'Water the <b>plants</b>';
export const REPLY = 'Noted.\n<img src=x> is only text.';
const LINES = { string: ['Water', ' the', ' <b>plants</b>'], reply: ['Noted.\n', '<img src=x>', ' is only', ' text.'] };

/** The library's least policy, with what the site's own files and the hub need. */
const CSP = `${STRICT_CSP} https://huggingface.co; style-src 'self'; img-src 'self'; manifest-src 'self'`;

/** A model of 37 MB that writes noise. */
export const ramblingModel = (): Promise<string> => randomModel({ vocabulary: 'sentencepiece', embedding: 256 });

export async function buildSite(outDir: string, plugins: Plugin[] = []): Promise<void> {
  await build({ configFile: join(ROOT, 'demo/vite.config.ts'), logLevel: 'warn', build: { outDir }, plugins });
}

interface Fixtures {
  isolated: boolean;
  /** The path of a model that says `REPLY`, and calls tools with `TITLE`. */
  reciter: string;
  /** The production build, open under a sub-path and a strict CSP. A page error or a CSP violation fails the test. */
  demo: DemoPage;
}

export const test = base.extend<Fixtures, { siteFolder: string }>({
  isolated: [false, { option: true }],
  // It would store the whole site for each test, and reload the page when it has. The tests of it let it in.
  serviceWorkers: 'block',
  launchOptions: [
    // Whatever escapes the stand-in for the hub must fail, not reach the real one.
    async ({ launchOptions: { args = [], ...rest } }, use) => {
      const localOnly = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
      await use({ ...rest, args: [...args, ...localOnly] });
    },
    { scope: 'worker' },
  ],
  siteFolder: [
    async ({}, use) => {
      const folder = await mkdtemp(join(tmpdir(), 'toolmask-site-'));
      await buildSite(folder);
      await use(folder);
      await rm(folder, { recursive: true });
    },
    { scope: 'worker' },
  ],
  async reciter({}, use) {
    await use(await recitingModel(LINES));
  },
  async demo({ page, context, siteFolder, isolated, reciter }, use) {
    const server = await startServer({ isolated, csp: CSP });
    server.mount(SUB_PATH, siteFolder);

    // Every repository on this hub holds the reciting model, but for those of `nobody`.
    const headers = { 'Access-Control-Allow-Origin': '*' };
    const { size } = await stat(reciter);
    const listing = ['m-Q8_0.gguf', 'm-Q4_K_M.gguf'].map((path) => ({ type: 'file', path, size }));
    await context.route('https://huggingface.co/**', async (route) => {
      if (route.request().url().includes('/nobody/')) return route.fulfill({ status: 404, headers });
      const body = route.request().url().includes('/api/') ? JSON.stringify(listing) : await readFile(reciter);
      await route.fulfill({ body, headers });
    });

    const errors: string[] = [];
    context.on('weberror', (event) => errors.push(event.error().message));
    await context.addInitScript(() =>
      addEventListener('securitypolicyviolation', (event) => reportError(new Error(event.violatedDirective))),
    );
    await context.addInitScript(installEngineBrake);
    await page.goto(server.origin + SUB_PATH);
    await use(new DemoPage(page, server));
    await server.close();
    expect(errors).toEqual([]);
  },
});
