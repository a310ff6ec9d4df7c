import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { DIST } from '../../scripts/paths.js';
import type { Progress } from '../../src/store/progress.js';
import { test as base, expect } from '../support/fixtures.js';
import type { Site } from '../support/site.js';
import { tinyModel } from '../support/tiny-model.js';
import { MockHub } from './mock-hub.js';
import { ModelServer } from './model-server.js';

export { expect };

declare global {
  interface Window {
    /** The progress of the page's latest load. */
    progress: Progress[];
    abortLoad(): void;
  }
}

/** Two models of one size that the engine can run. At 6 MB they take more than one of any buffer in the store. */
export const MODEL = await readFile(await tinyModel({ embedding: 256 }));
export const OTHER_MODEL = await readFile(await tinyModel({ embedding: 256, seed: 2 }));

export const percent = (share: number): number => Math.floor((MODEL.length * share) / 100);

export const test = base.extend<{ host: ModelServer; hub: MockHub }>({
  async host({ site: _ }, use) {
    const host = await ModelServer.start();
    await use(host);
    await host.close();
  },
  async hub({ site: _ }, use) {
    const hub = await MockHub.start();
    await use(hub);
    await hub.close();
  },
});

type Outcome = { stored: boolean } | { code: string; message: string };

/** Loads a model and disposes of it. An error comes back as its code and message. */
export function load(page: Page, source: string, options: object = {}): Promise<Outcome> {
  return page.evaluate(
    async ([source, options]) => {
      const controller = new AbortController();
      window.abortLoad = () => controller.abort();
      window.progress = [];
      const onProgress = (progress: Progress) => window.progress.push(progress);
      try {
        const model = await window.toolmask.loadModel(source, { ...options, onProgress, signal: controller.signal });
        await model.dispose();
        return { stored: model.info.stored };
      } catch (error) {
        if (error instanceof window.toolmask.ToolmaskError) return { code: error.code, message: error.message };
        throw error;
      }
    },
    [source, options] as const,
  );
}

export function failure(code: string, text = ''): object {
  return { code, message: expect.stringContaining(text) };
}

/** Starts a load, and waits until it has this many bytes. The outcome is undefined if the page closes first. */
export async function loadUpTo(
  page: Page,
  source: string,
  bytes: number,
  options: object = {},
): Promise<{ outcome: Promise<Outcome | undefined> }> {
  const outcome = load(page, source, options).catch(() => undefined);
  await page.waitForFunction((bytes) => window.progress?.some(({ loaded }) => loaded >= bytes), bytes, { polling: 50 });
  return { outcome };
}

export function inspect(page: Page, source: string, options: object = {}): Promise<object> {
  return page.evaluate(([source, options]) => window.toolmask.inspectModel(source, options), [
    source,
    options,
  ] as const);
}

export function list(page: Page, options: object = {}): Promise<object[]> {
  return page.evaluate((options) => window.toolmask.listModels(options), options);
}

export function remove(page: Page, source: string): Promise<void> {
  return page.evaluate((source) => window.toolmask.removeModel(source), source);
}

export async function openTab(page: Page, site: Site): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(site.url);
  return tab;
}

/** Every file in the origin's storage, by path: the SHA-256 of a .gguf file, and the text of any other. */
export function storedFiles(page: Page): Promise<Record<string, string>> {
  return page.evaluate(async () => {
    const found: Record<string, string> = {};
    const describe = async (file: File) => {
      if (!file.name.endsWith('.gguf')) return file.text();
      const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
      return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
    };
    const walk = async (directory: FileSystemDirectoryHandle, prefix: string) => {
      for await (const [name, handle] of directory) {
        if (handle instanceof FileSystemDirectoryHandle) await walk(handle, `${prefix}${name}/`);
        else found[prefix + name] = await describe(await (handle as FileSystemFileHandle).getFile());
      }
    };
    await walk(await navigator.storage.getDirectory(), '');
    return found;
  });
}

/** The hashes of the model files in storage, whole or not. */
export async function storedHashes(page: Page): Promise<string[]> {
  const files = Object.entries(await storedFiles(page));
  return files.filter(([path]) => path.endsWith('.gguf')).map(([, hash]) => hash);
}

/** Runs `prelude` in each model worker that starts from now on, ahead of the library. */
export async function patchWorker(site: Site, prelude: () => void): Promise<void> {
  const code = `(${prelude})();\n${await readFile(join(DIST, 'worker.js'), 'utf8')}`;
  site.route('/lib/worker.js', (_, response) => {
    response
      .writeHead(200, { 'Content-Type': 'text/javascript; charset=utf-8', 'Cache-Control': 'no-store' })
      .end(code);
  });
}
