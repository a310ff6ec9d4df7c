import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from '@playwright/test';
import { tinyModel } from '../support/tiny-model.js';
import { expectMaskedCall } from './expect-call.js';

/** Serves the app with the dev server of the Vite installed at `vitePackage`, with no configuration. */
export async function expectCallFromViteDev(page: Page, app: string, vitePackage: string): Promise<void> {
  await mkdir(join(app, 'public'), { recursive: true });
  await copyFile(await tinyModel(), join(app, 'public/model.gguf'));
  const vite: typeof import('vite') = await import(pathToFileURL(join(vitePackage, 'dist/node/index.js')).href);
  const server = await vite.createServer({ root: app, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
  try {
    await server.listen();
    await expectMaskedCall(page, `${server.resolvedUrls?.local[0]}`, '/model.gguf');
  } finally {
    await server.close();
  }
}
