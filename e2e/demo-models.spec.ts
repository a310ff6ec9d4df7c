import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { expect, ramblingModel, test } from './demo/fixtures.js';

test('the picker gives sizes first, then lists what is cached and removes it', async ({ demo, page }) => {
  const asked = [];
  page.context().on('request', (request) => asked.push(request.url()));
  await demo.go('Models');
  await expect(demo.button(/^Download \(\d+ kB\) LFM2.5 1.2B/)).toBeEnabled();
  await demo.lookUp('./missing.gguf');
  await expect(page.getByText('Its size could not be found')).toBeVisible();
  await demo.button('Download (size unknown) missing.gguf').click();
  await expect(page.getByRole('alert')).toContainText('404');
  await demo.audit();

  await demo.lookUp('someone/tiny-GGUF:Q8_0');
  const download = demo.button(/^Download \(\d+ kB\) tiny-GGUF:Q8_0/);
  await expect(download).toBeEnabled();
  expect(asked.filter((url) => url.includes('/resolve/'))).toEqual([]);
  await download.click();
  await expect(page.getByRole('region', { name: 'Current model' })).toContainText(/CPU, \d+ thread/);
  expect(asked.filter((url) => url.includes('/resolve/'))).toHaveLength(1);
  const row = page.getByRole('listitem').filter({ hasText: 'someone/tiny-GGUF:Q8_0' });
  await expect(row).toContainText(/On this device.*Running/);
  await demo.audit();

  await row.getByRole('button', { name: 'Remove' }).click();
  await expect(row).toBeHidden();
  await page.reload();
  await expect(demo.status).toContainText('No model loaded');
});

test('a download shows its speed and time left, and resumes after Cancel', async ({ demo, page }) => {
  const path = await ramblingModel();
  const bytes = await readFile(path);
  const url = demo.serve(path);
  demo.server.route('/models/', (request, response) => {
    response.writeHead(200, { 'Content-Length': bytes.length, ETag: '"1"' });
    if (request.method === 'HEAD') return response.end();
    let sent = 0;
    // It trickles, and stalls short of the end, so the test cannot miss the download.
    const timer = setInterval(() => sent < 20 && response.write(bytes.subarray(sent * 1e6, ++sent * 1e6)), 100);
    response.on('close', () => clearInterval(timer));
  });

  await demo.go('Models');
  await demo.lookUp(url);
  await demo.button(`Download (37 MB) ${basename(path)}`).click();
  await expect(page.getByText(/^\d\d MB of 37 MB · [\d.]+ [kM]B\/s · \d+ (s|min) left$/)).toBeVisible();
  await demo.audit();
  await demo.button('Cancel').click();
  await expect(page.getByRole('listitem').filter({ hasText: url })).toContainText('Partly downloaded');
  await expect(page.getByRole('alert')).toBeHidden();

  demo.serve(path);
  await demo.button(/^Resume \([1-3]\d MB\)/).click();
  await expect(demo.status).toContainText('CPU');
});

test('a file that is not a model gets an error, and the running model stays', async ({ demo, page, reciter }) => {
  await demo.loadFile(reciter);
  const file = { name: 'notes.gguf', mimeType: 'text/html', buffer: Buffer.from('<html>Not a model</html>') };
  await page.getByLabel('File from disk').setInputFiles(file);
  await expect(page.getByRole('alert')).toContainText('GGUF');
  await expect(demo.status).toContainText(basename(reciter));
  await demo.audit();
});
