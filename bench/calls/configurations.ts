import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JSHandle, Page } from '@playwright/test';
import { STOCK_WASM } from '../../e2e/engine/stock-urls.js';
import type { Site } from '../../e2e/support/site.js';
import type { Case } from './cases.js';
import type { Answer } from './score.js';
import type { Ask } from './settings.js';

export const CONFIGURATIONS = ['toolmask', 'unmasked', 'stock'] as const;
export type Configuration = (typeof CONFIGURATIONS)[number];

interface Files {
  model: string;
  /** A chat template for stock wllama, where the model's own has no tools. */
  template: string | undefined;
}

/** Puts a case to a configuration in the page. Each library loads the model when it is first needed. */
export function createAsker(
  page: Page,
  site: Site,
  files: Files,
): (configuration: Configuration, testCase: Case) => Promise<Answer> {
  const modelUrl = site.fileUrl(files.model);
  let stock: JSHandle<Ask> | undefined;
  let toolmask: JSHandle<(constrain: boolean) => Ask> | undefined;

  async function load<Loaded>(file: string, loader: string, ...parameters: string[]): Promise<JSHandle<Loaded>> {
    const url = await site.moduleUrl(join(import.meta.dirname, file));
    const handle = await page.evaluateHandle(
      `import('${url}').then((m) => m.${loader}(...${JSON.stringify(parameters)}))`,
    );
    return handle as JSHandle<Loaded>;
  }

  return async (configuration, testCase) => {
    if (configuration === 'stock') {
      const wasmUrl = site.fileUrl(STOCK_WASM);
      const template = files.template ? [readFileSync(files.template, 'utf8')] : [];
      stock ??= await load<Ask>('stock-page.ts', 'loadStock', modelUrl, wasmUrl, ...template);
      return stock.evaluate((ask, testCase) => ask(testCase), testCase);
    }
    toolmask ??= await load<(constrain: boolean) => Ask>('toolmask-page.ts', 'loadToolmask', modelUrl);
    const constrain = configuration === 'toolmask';
    return toolmask.evaluate((ask, { constrain, testCase }) => ask(constrain)(testCase), { constrain, testCase });
  };
}
