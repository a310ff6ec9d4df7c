import { cp, mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT } from '../../scripts/paths.js';
import { expect, test } from '../support/fixtures.js';
import { STRICT_CSP } from '../support/server.js';
import { tinyModel } from '../support/tiny-model.js';
import { expectMaskedCall } from './expect-call.js';
import { createOfflineApp, run } from './install.js';
import { expectCallFromViteDev } from './vite-dev.js';

/** The gzipped scripts that a page with a chat needs before it loads a model. The goal is 12 kB. */
const PAGE_BUDGET_BYTES = 20_000;

let app;
let tarball;

const ownPackage = (name) => join(ROOT, 'node_modules', name);
const runTool = (name, ...args) => run(app, ownPackage(`.bin/${name}`), ...args);
const readInstalled = (path) => readFile(join(app, 'node_modules/toolmask', path), 'utf8');

/** Gives the app one of the checkout's packages, so that these tests need no network. */
async function link(name) {
  const path = join(app, 'node_modules', name);
  await mkdir(dirname(path), { recursive: true });
  await symlink(ownPackage(name), path, 'junction');
}

test.beforeAll(async () => {
  ({ app, tarball } = await createOfflineApp());
  await runTool('vite', 'build', '--base=/shop/');
});

test.afterAll(() => rm(app, { recursive: true, force: true }));

test('publint and are-the-types-wrong find nothing', async () => {
  expect(await runTool('publint', 'run', tarball, '--strict')).toContain('All good');
  expect(await runTool('attw', tarball, '--profile', 'esm-only', '--no-definitely-typed')).toContain('toolmask/core');
});

test('every entry point imports in Node without touching the DOM, a worker or the network', async () => {
  await link('react');
  const { touched, exported } = JSON.parse(await run(app, process.execPath, 'import-all.js'));
  expect(touched).toEqual([]);
  expect(Object.keys(exported)).toEqual([
    '.',
    './core',
    './select',
    './fields',
    './ai-sdk',
    './openai',
    './mcp',
    './react',
    './test',
  ]);
  expect(Object.values(exported)).not.toContain(0);
});

test('Node makes a masked call, and the process then ends', async () => {
  expect(JSON.parse(await run(app, process.execPath, 'in-node.js', await tinyModel()))).toEqual([
    { room: expect.stringMatching(/^(hall|attic)$/), level: expect.any(Number) },
  ]);
});

test("a user's strict compiler accepts the declarations, with and without the optional peer", async () => {
  const check = async (file, ...options) => {
    for (const module of ['nodenext', 'preserve']) {
      const strict = ['--strict', '--skipLibCheck', 'false', '--noEmit', '--target', 'es2022', '--module', module];
      expect(await runTool('tsc', ...strict, ...options, file)).toBe('');
    }
  };
  await link('zod');
  await cp(join(import.meta.dirname, 'consumer.ts'), join(app, 'consumer.ts'));
  await check('consumer.ts');

  // The SDK's own declarations need those of Node and json-schema.
  await Promise.all(['@ai-sdk/provider', '@types/node'].map(link));
  await writeFile(join(app, 'provider.ts'), "export * from 'toolmask/ai-sdk';");
  await check('provider.ts', '--types', 'node');
});

test('an app that does not import toolmask/fields carries none of it', async () => {
  const signs = /"that one"|stopwords|ParsingComponents|DateTimeRecognizer/;
  const folder = join(app, 'dist/assets');
  const scripts = (await readdir(folder)).filter((name) => name.endsWith('.js'));
  expect(await readInstalled('dist/fields.js')).toMatch(signs);
  for (const name of scripts) expect(signs.exec(await readFile(join(folder, name), 'utf8'))?.[0], name).toBeUndefined();
  expect(scripts.length).toBeGreaterThan(0);
});

test('the licences of what is bundled come with it', async () => {
  expect(await readInstalled('THIRD-PARTY-NOTICES.md')).toContain('The ggml authors');
  expect(await readInstalled('dist/licenses/page.md')).toMatch(/## @huggingface\/jinja.*\s+MIT License/);
  expect(await readInstalled('dist/licenses/worker.md')).toMatch(/## @wllama\/wllama.*\s+MIT License/);
});

for (const [name, headers] of Object.entries({
  'with no special headers': { isolated: false },
  'with threads, under the strict policy': { isolated: true, csp: STRICT_CSP },
})) {
  test.describe(`a Vite build under a sub-path, ${name}`, () => {
    test.use(headers);

    test('makes a masked call, from a small page and one wasm build', async ({ page, site, modelUrl }) => {
      const violations = [];
      page.on(
        'console',
        (message) => /Content.Security.Policy/i.test(message.text()) && violations.push(message.text()),
      );
      site.mount('/shop/', join(app, 'dist'));
      site.requests.length = 0;
      await expectMaskedCall(page, `${site.origin}/shop/`, modelUrl);

      expect(violations).toEqual([]);
      expect(site.requests.filter(({ status }) => status >= 400)).toEqual([]);
      const fetched = (pattern) =>
        [...new Set(site.requests.map(({ path }) => path))].filter((path) => pattern.test(path));
      expect(fetched(/\.wasm$/)).toEqual([expect.stringMatching(/^\/shop\/assets\/wllama-(?!compat)/)]);

      const gzipped = async (scripts) => {
        const sources = await Promise.all(scripts.map((path) => readFile(path.replace('/shop', join(app, 'dist')))));
        return sources.reduce((sum, source) => sum + gzipSync(source).length, 0);
      };
      // Vite names in the page all that its script imports statically.
      const first = await gzipped(
        (await readFile(join(app, 'dist/index.html'), 'utf8')).match(/\/shop\/assets\/.*?\.js/g),
      );
      const all = await gzipped(fetched(/^\/shop\/assets\/(?!worker-).*\.js$/));
      console.log(`The page's JavaScript is ${first} bytes gzipped, and ${all} once a model has loaded.`);
      expect(first).toBeLessThanOrEqual(PAGE_BUDGET_BYTES);
    });
  });
}

test("Vite's dev server makes a masked call", async ({ page }) => {
  await expectCallFromViteDev(page, app, ownPackage('vite'));
});
