import { createHash } from 'node:crypto';
import { cp, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../scripts/browser.js';
import { DIST, ROOT } from '../../scripts/paths.js';
import { expect, test } from '../support/fixtures.js';
import { tinyModel } from '../support/tiny-model.js';
import { expectValidOutcome } from './expect-call.js';

/** Chrome names an unpacked extension by its path's hash, with the letters a to p for digits. */
const idOf = (folder) =>
  [...createHash('sha256').update(folder).digest().subarray(0, 16).toString('hex')]
    .map((digit) => String.fromCharCode('a'.charCodeAt(0) + Number.parseInt(digit, 16)))
    .join('');

test('a Manifest V3 extension’s page, with the manual’s manifest, makes a masked call on threads', async ({ site }) => {
  const { args = [], ...options } = launchOptions();
  test.skip(
    /google/i.test(options.executablePath),
    'Google Chrome loads no extension from its command line. Chromium does.',
  );
  const manual = await readFile(join(ROOT, 'docs/guide/offline-and-extensions.md'), 'utf8');
  const manifest = /```json\n([^`]*"manifest_version"[^`]*)```/
    .exec(manual)[1]
    .replaceAll('https://huggingface.co', site.origin);
  const app = await site.moduleUrl(join(import.meta.dirname, 'app/masked-call.js'));
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'toolmask-extension-')));
  await cp(DIST, join(folder, 'lib'), { recursive: true });
  await writeFile(join(folder, 'manifest.json'), manifest);
  await writeFile(join(folder, 'app.js'), await (await fetch(app)).text());
  await writeFile(join(folder, 'page.html'), '<!doctype html><title>toolmask</title>');

  const context = await chromium.launchPersistentContext('', {
    ...options,
    args: [...args, `--disable-extensions-except=${folder}`, `--load-extension=${folder}`],
  });
  try {
    const page = await context.newPage();
    const model = site.fileUrl(await tinyModel());
    site.route(new URL(model).pathname, async (_, response) => {
      response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end(await readFile(await tinyModel()));
    });
    await page.goto(`chrome-extension://${idOf(folder)}/page.html?model=${encodeURIComponent(model)}`);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    expectValidOutcome(await page.evaluate(`import('/app.js').then(({ outcome }) => outcome())`));
  } finally {
    await context.close();
    await rm(folder, { recursive: true, force: true });
  }
});
