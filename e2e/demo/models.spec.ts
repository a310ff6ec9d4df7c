import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, REPLY, ramblingModel, SUB_PATH, test } from './fixtures.js';

const rowOf = (page, text) => page.getByRole('listitem').filter({ hasText: text });

/** Serves 37 MB of a model, of which only `allow(megabytes)` get through. `cut()` breaks every connection for good. */
async function serveSlowly(demo, headers = { ETag: '"1"' }, servesRanges = true) {
  const bytes = await readFile(await ramblingModel());
  let allowed = 0;
  demo.server.route('/slow/', (request, response) => {
    if (allowed < 0) return response.destroy();
    let sent = Number(/\d+/.exec((servesRanges && request.headers.range) || '0'));
    response.writeHead(sent > 0 ? 206 : 200, { 'Content-Length': bytes.length - sent, ...headers });
    if (request.method === 'HEAD') return response.end();
    const timer = setInterval(() => {
      if (allowed < 0) return response.destroy();
      const chunk = bytes.subarray(sent, Math.min(allowed, sent + 2e6));
      sent += chunk.length;
      if (chunk.length > 0) response.write(chunk);
    }, 100);
    response.on('close', () => clearInterval(timer));
  });
  return {
    url: `${demo.server.origin}/slow/big.gguf`,
    allow: (megabytes) => (allowed = megabytes * 1e6),
    cut: () => (allowed = -1),
  };
}

test('the picker gives sizes first, lists what is stored, and asks before it removes', async ({
  demo,
  page,
  context,
}) => {
  const asked = [];
  context.on('request', (request) => asked.push(request.url()));
  await demo.go('Models');
  await expect(demo.button(/^Download \(\d+ kB\) LFM2.5 1.2B/)).toBeEnabled();
  await expect(rowOf(page, 'Granite 4.0 350M')).toHaveText(/The default.*Download \(378 MB\)/);

  await demo.lookUp('someone/tiny-GGUF:Q8_0');
  const download = demo.button(/^Download \(\d+ kB\) tiny-GGUF:Q8_0/);
  await expect(download).toBeEnabled();
  expect(asked.filter((url) => url.includes('/resolve/'))).toEqual([]);
  await download.click();
  const current = page.getByRole('region', { name: 'Current model' });
  await expect(current).toContainText(/CPU, \d+ thread.*Starts from this device/);
  expect(asked.filter((url) => url.includes('/resolve/'))).toHaveLength(1);
  const row = rowOf(page, 'someone/tiny-GGUF:Q8_0');
  await expect(row).toContainText(/On this device.*Running/);
  await demo.audit();

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(rowOf(other, 'someone/tiny-GGUF:Q8_0')).toContainText('Running');
  await demo.button('Remove tiny-GGUF:Q8_0').dblclick();
  await demo.audit();
  await demo.button('Keep it').click();
  await demo.button('Remove tiny-GGUF:Q8_0').click();
  await demo.button('Remove it').dblclick();
  await expect(row).toBeHidden();
  await demo.expectFocusKept();
  await expect(current).toContainText('Must be loaded again');
  await expect(rowOf(other, 'someone/tiny-GGUF:Q8_0')).toBeHidden();
  await page.reload();
  await expect(demo.status).toContainText('No model loaded');
});

test('a model has one row, however its link is spelt', async ({ demo, page, reciter }) => {
  const bytes = await readFile(reciter);
  demo.server.route('/a%20b.gguf', (_, response) =>
    response.writeHead(200, { 'Content-Length': bytes.length }).end(bytes),
  );
  await demo.go('Models');
  for (const [link, name] of [
    ['https://huggingface.co/someone/tiny/blob/main/m-Q8_0.gguf', 'm-Q8_0.gguf'],
    [`${demo.server.origin}/a b.gguf`, 'a b.gguf'],
  ]) {
    await demo.lookUp(link);
    await demo.button(new RegExp(`^Download .* ${name}`)).click();
    await expect(rowOf(page, name)).toContainText('Running');
    await expect(page.getByText(`${name} is in the list above`)).toBeVisible();
    await expect(demo.button(`Load ${name}`)).toBeHidden();
  }
});

test('an address with no model is not offered, is asked for again, and fails in plain words', async ({
  demo,
  page,
  context,
}) => {
  await demo.go('Models');
  const lookUps = () => demo.server.requests.filter(({ path }) => path === '/missing.gguf').length;
  for (const count of [1, 2]) {
    await demo.lookUp('/missing.gguf');
    await expect.poll(lookUps).toBe(count);
    await expect(page.getByText('There is no such model')).toBeVisible();
    await expect(demo.button(/^Download .* missing.gguf/)).toBeHidden();
  }

  await demo.lookUp('nobody/mistyped');
  await demo.button('Try anyway mistyped').click();
  await expect(page.getByRole('alert')).toBeVisible();
  await demo.audit();
  await demo.expectProblem('Check the spelling');
  await context.unrouteAll();
  await demo.button(/^Download .* Qwen3 0.6B/).click();
  await demo.expectProblem('Check your connection');
});

test('a look-up that fails says why, within a phone’s screen', async ({ demo, page, context }) => {
  await page.setViewportSize({ width: 320, height: 568 });
  await demo.go('Models');
  for (const [status, text] of [
    [403, 'This model is not public'],
    [500, 'host has a problem'],
  ]) {
    demo.server.route(`/${status}.gguf`, (_, response) => response.writeHead(status).end());
    await demo.lookUp(`/${status}.gguf`);
    await expect(page.getByText(text)).toBeInViewport({ ratio: 1 });
  }
  await context.setOffline(true);
  await demo.lookUp('/offline.gguf');
  await expect(page.getByText('Check your connection')).toBeVisible();
});

test('a model that would not be kept, or that cannot run, is not offered as if it did', async ({
  demo,
  page,
  reciter,
}) => {
  const bytes = Buffer.from((await readFile(reciter, 'latin1')).replace('attn_q', 'attn_x'), 'latin1');
  demo.server.route('/bad.gguf', (_, response) =>
    response.writeHead(200, { 'Content-Length': bytes.length }).end(bytes),
  );
  await demo.go('Models');
  await demo.lookUp('/bad.gguf');
  await demo.button(/^Download .* bad.gguf/).click();
  await expect(rowOf(page, 'bad.gguf')).toContainText('Cannot run here');

  await page.addInitScript(() => (navigator.storage.estimate = async () => ({ quota: 1e8, usage: 0 })));
  await demo.go('Assistant');
  await page.reload();
  await expect(demo.button(/^Download .* Granite/)).toBeEnabled();
  await expect(page.getByText('no room to keep it')).toBeVisible();
  await expect(page.getByText('works offline')).toBeHidden();
});

test('another tab follows a download, and a host without ranges offers no resuming', async ({
  demo,
  page,
  context,
}) => {
  const slow = await serveSlowly(demo, { ETag: '"1"' }, false);
  await demo.go('Models');
  const other = await context.newPage();
  await other.goto(page.url());
  await demo.lookUp(slow.url);
  await demo.button('Download (37 MB) big.gguf').click();
  for (const megabytes of [4, 8]) {
    slow.allow(megabytes);
    await expect(rowOf(other, slow.url)).toContainText(`Downloading in another tab · ${megabytes}.0 MB`);
  }
  await demo.button('Cancel').click();
  await expect(demo.button('Start over (37 MB) big.gguf')).toBeVisible();
});

test('a model for which there is no room is refused in plain words', async ({ demo, siteFolder }) => {
  // With only the disk full, the model would run from memory.
  const noRoom = () => {
    FileSystemSyncAccessHandle.prototype.write = () => 0;
    Blob.prototype.arrayBuffer = () => Promise.reject(new DOMException('No room', 'NotReadableError'));
  };
  const worker = (await readdir(join(siteFolder, 'assets'))).find((name) => name.startsWith('worker'));
  const code = `(${noRoom})();${await readFile(join(siteFolder, 'assets', worker), 'utf8')}`;
  demo.server.route(`${SUB_PATH}assets/${worker}`, (_, response) =>
    response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(code),
  );
  await demo.button('Download (378 MB) Granite 4.0 350M').click();
  await demo.expectProblem('There is no room for this model');
});

test('a download shows its speed, says when it stalls, and resumes after Cancel or a reload', async ({
  demo,
  page,
}) => {
  const slow = await serveSlowly(demo);
  const row = rowOf(page, slow.url);
  slow.allow(20);
  await demo.go('Models');
  await demo.lookUp(slow.url);
  await demo.button('Download (37 MB) big.gguf').click();
  await expect(page.getByText(/^20 MB of 37 MB · [\d.]+ [kM]B\/s · \d+ (s|min) left$/)).toBeVisible();
  await expect(page.getByText('20 MB of 37 MB · waiting for the server')).toBeVisible();
  await demo.button('Cancel').click();
  await expect(row).toContainText('Partly downloaded · 20 MB');
  await expect(page.getByRole('alert')).toBeHidden();
  await demo.expectFocusKept();

  slow.allow(30);
  await demo.button('Resume (17 MB) big.gguf').click();
  await expect(row).toContainText('Downloading · 30 MB');
  await demo.audit();
  await demo.go('Assistant');
  await page.reload();
  await expect(demo.button(/^Resume \(\d\.\d MB\) big.gguf/)).toBeVisible();
});

test('a download that cannot resume says so, and one that breaks is reported on any page', async ({
  demo,
  page,
  reciter,
}) => {
  await demo.loadFile(reciter);
  const slow = await serveSlowly(demo, {});
  slow.allow(10);
  await demo.lookUp(slow.url);
  await demo.button('Download (37 MB) big.gguf').click();
  await expect(page.getByText(/^10 MB of 37 MB/)).toBeVisible();
  await demo.go('Playground');
  slow.cut();
  await demo.expectProblem('The download broke off');
  await demo.go('Models');
  await expect(demo.button('Start over (37 MB) big.gguf')).toBeVisible();
});

test('the running model outlives a cancelled load and a file that cannot run', async ({ demo, page, reciter }) => {
  await demo.loadDefault();
  await demo.go('Models');
  const open = (buffer) => page.getByLabel('File from disk').setInputFiles({ name: 'm.gguf', mimeType: '', buffer });
  await open(Buffer.from('<html>Not a model</html>'));
  await demo.expectProblem('GGUF');
  // Only llama.cpp itself finds that this file lacks a tensor.
  await open(Buffer.from((await readFile(reciter, 'latin1')).replace('attn_q', 'attn_x'), 'latin1'));
  await demo.expectProblem('m.gguf did not load');
  await demo.holdEngine('loading');
  await open(await readFile(reciter));
  await expect(page.getByText('Starting m.gguf')).toBeVisible();
  await demo.button('Cancel').click();
  await demo.holdEngine();

  await demo.go('Assistant');
  await demo.send('Hello');
  await expect(demo.log).toContainText(REPLY);
  await page.setViewportSize({ width: 320, height: 640 });
  const name = demo.status.getByText('Granite 4.0 350M');
  expect(await name.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
});

test('after a file from disk, a reload starts the stored model', async ({ demo, page, reciter }) => {
  await demo.loadDefault();
  await demo.loadFile(reciter);
  await expect(demo.status).toContainText(basename(reciter));
  await page.reload();
  await expect(demo.status).toContainText(/Granite 4.0 350M\s*CPU/);
});

test('the speed test gives its figures as text to copy', async ({ demo, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await demo.loadDefault();
  await demo.go('Models');
  await demo.button('Run the test').click();
  await demo.button('Copy').click();
  await expect(demo.button('Copied')).toBeVisible();
  const report = await page.evaluate(() => navigator.clipboard.readText());
  expect(report).toMatch(/^Model: Granite 4.0 350M\nBrowser: Mozilla/);
  expect(report).toMatch(
    /CPU\s+Engine: 1 thread.*\s+Reading: [\d.]+ tokens\/s.*\s+Writing: [\d.]+ tokens\/s.*\s+A whole call: [\d.]+ s.*\s+WebGPU\s+(Not available|Engine)/,
  );
  await demo.audit();
});
