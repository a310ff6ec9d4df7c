import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JSHandle, Page } from '@playwright/test';
import { STOCK_WASM } from '../../e2e/engine/stock-urls.js';
import type { Site } from '../../e2e/support/site.js';
import type { Case, ToolDefinition } from './cases.js';
import type { Answer } from './score.js';
import type { Ask } from './settings.js';

/** `selected` is this library with every case's tools at once, through `relevantTools`. */
export const CONFIGURATIONS = ['toolmask', 'selected', 'baseline', 'stock'] as const;
export type Configuration = (typeof CONFIGURATIONS)[number];

export interface Setting {
  readonly model: string;
  /** A chat template for stock wllama, where the model's own has no tools. */
  readonly template?: string;
  /** The folder of an earlier release's build. */
  readonly baseline?: string;
  /** What `selected` chooses among. */
  readonly allTools?: readonly ToolDefinition[];
}

/** Puts a case to a configuration in the page. Each library loads the model when it is first needed. */
export function createAsker(page: Page, site: Site, setting: Setting) {
  const modelUrl = site.fileUrl(setting.model);
  const loaded: Partial<Record<'stock' | 'baseline' | 'toolmask', JSHandle<Ask>>> = {};

  async function load(file: string, loader: string, ...values: unknown[]): Promise<JSHandle<Ask>> {
    const url = await site.moduleUrl(join(import.meta.dirname, file));
    return page.evaluateHandle(`import('${url}').then((m) => m.${loader}(...${JSON.stringify(values)}))`);
  }

  async function libraryFor(configuration: Configuration): Promise<JSHandle<Ask>> {
    if (configuration === 'stock') {
      const template = setting.template ? [readFileSync(setting.template, 'utf8')] : [];
      loaded.stock ??= await load('stock-page.ts', 'loadStock', modelUrl, site.fileUrl(STOCK_WASM), ...template);
      return loaded.stock;
    }
    if (configuration === 'baseline') {
      if (!setting.baseline) throw new Error('Name an earlier release’s `dist` folder with --baseline.');
      site.mount('/baseline/', setting.baseline);
      loaded.baseline ??= await load('toolmask-page.ts', 'loadToolmask', '/baseline/', modelUrl);
      return loaded.baseline;
    }
    loaded.toolmask ??= await load('toolmask-page.ts', 'loadToolmask', '/lib/', modelUrl, setting.allTools ?? []);
    return loaded.toolmask;
  }

  return async (configuration: Configuration, testCase: Case): Promise<Answer> => {
    const library = await libraryFor(configuration);
    return library.evaluate((ask, { testCase, selects }) => ask(testCase, selects), {
      testCase,
      selects: configuration === 'selected',
    });
  };
}
