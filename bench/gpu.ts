// toolmask against llama.cpp's untouched WebGPU path: the host's work for a token, and on a real GPU, the speed.
import { join } from 'node:path';
import { onBareEngine } from '../e2e/support/bare-engine.js';
import { serveWasm } from '../e2e/support/serve-wasm.js';
import { withPage } from '../e2e/support/with-page.js';
import { launchOptions } from '../scripts/browser.js';
import { cachedFile } from '../scripts/models/cache.js';
import { graniteShape } from './gpu/granite-shape.js';
import type { Results } from './gpu/measure.js';
import { pack } from './gpu/pack.js';
import { readOptions, report } from './gpu/report.js';

const settings = readOptions();
if (settings.pack) await pack();
else {
  const { executablePath, args = [] } = launchOptions(process.env.WEBGPU_CHROMIUM_PATH || undefined);
  const launch = { executablePath, args: [...args, '--js-flags=--expose-gc'] };
  const weights = await cachedFile(`granite-shape-${settings.layers}.gguf`, () => graniteShape(settings.layers));
  const results = await withPage(
    async (page, site) => {
      const engine = { build: 'default', wasmUrl: await serveWasm(site), threads: 1, startsItself: true } as const;
      const urls = { untouched: await serveWasm(site, []), weights: site.fileUrl(weights) };
      const job = join(import.meta.dirname, 'gpu/measure.ts');
      return onBareEngine<Results>({ page, site }, engine, [job, 'measureInBrowser', urls, settings]);
    },
    {},
    launch,
  );
  if (!report(results)) process.exitCode = 1;
}
