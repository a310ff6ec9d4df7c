import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createServer } from 'vite';
import { localCopy } from '../../demo/dev/local-copy-plugin.js';
import { ROOT } from '../../scripts/paths.js';
import { expect, test } from './fixtures.js';

test('the development server makes its model on request, with progress, and the page loads it', async ({
  page,
  reciter,
}, info) => {
  const path = info.outputPath('model.gguf');
  await mkdir(dirname(path), { recursive: true });
  let attempts = 0;
  let finish;
  const plugin = localCopy(path, async (report) => {
    if (++attempts === 1) throw new Error('The hub answered 503.');
    report({ step: 'convert', share: 0.4 });
    await new Promise((resolve) => (finish = resolve));
    await copyFile(reciter, path);
  });
  const server = await createServer({
    configFile: join(ROOT, 'demo/vite.config.ts'),
    logLevel: 'warn',
    cacheDir: info.outputPath('vite'),
    server: { host: '127.0.0.1', port: 0 },
    // It goes before the site's own, which would make the real model.
    plugins: [{ ...plugin, enforce: 'pre' }],
  });
  try {
    const [url] = (await server.listen()).resolvedUrls.local;
    expect((await fetch(`${url}local-copy/status`, { method: 'POST' })).status).toBe(403);
    await page.goto(url);
    const convert = page.getByRole('button', { name: 'Convert and load' });
    await convert.click();
    await expect(page.getByRole('alert')).toContainText('The hub answered 503.');
    await convert.click();
    await expect(page.getByRole('progressbar', { name: 'Converting' })).toHaveAttribute('value', '0.4');
    finish();
    await expect(page.getByRole('banner')).toContainText(/Granite 4.0 350M, local copy\s*CPU/);
    expect(attempts).toBe(2);
  } finally {
    await server.close();
  }
});
