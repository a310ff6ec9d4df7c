import { join } from 'node:path';
import { BUILDS, readPackageFile } from '../../worker/build/plugin.js';
import { prepareWasm } from '../../worker/build/prepare-wasm.js';
import { WasmModule } from '../../worker/build/wasm-module.js';
import { onBareEngine } from '../support/bare-engine.js';
import { expect, test } from '../support/fixtures.js';
import { GGML_FUNCTIONS } from './functions.js';

test.use({ isolated: true });

/** All but sums and products, which have llama.cpp's very bits. */
const KERNELS = [
  ...['Q8_0', 'Q4_0', 'Q4_1', 'Q5_0', 'Q5_1', 'IQ4_NL'],
  ...['Q2_K', 'Q3_K', 'Q4_K', 'Q5_K', 'Q6_K', 'IQ4_XS', 'F16', 'BF16', 'experts'],
  ...['heads of 32', 'heads of 64', 'heads of 80', 'heads of 128', 'heads of 256'],
  ...['SwiGLU', 'GeGLU', 'SiLU', 'GELU', 'layer norm', 'delta net'],
];

/** The wasm as it ships, with ggml's own functions exported too. */
async function wasmWithGgml(build) {
  const module = new WasmModule(await readPackageFile(BUILDS[build].wasm));
  for (const [name, signature] of Object.entries(GGML_FUNCTIONS))
    module.exportFunction(module.find(name, signature), name);
  return prepareWasm(module.write());
}

/** An x86 processor without VNNI multiplies bytes in another way, and V8 can be told to act as on one. */
const WITHOUT_VNNI = ['--no-enable-avx-vnni', '--no-enable-avx-vnni-int8'];
const DEVICES = {
  'relaxed SIMD': { builds: ['default', 'compat'], relaxed: true, flags: [] },
  'relaxed SIMD without VNNI': { builds: ['default'], relaxed: true, flags: WITHOUT_VNNI },
  'plain SIMD': { builds: ['compat'], relaxed: false, flags: [] },
};

for (const [device, { builds, relaxed, flags }] of Object.entries(DEVICES)) {
  for (const build of builds) {
    test(`the ${build} build's kernels in ${device} agree with llama.cpp's, and with themselves in any batch`, {
      tag: '@slow',
    }, async ({ playwright, launchOptions, site }) => {
      const wasm = await wasmWithGgml(build);
      site.route('/ggml.wasm', (_, response) =>
        response.writeHead(200, { 'Content-Type': 'application/wasm' }).end(wasm),
      );
      const args = [...launchOptions.args, `--js-flags=${flags.join(' ')}`];
      const browser = await playwright.chromium.launch({ ...launchOptions, args });
      try {
        const page = await browser.newPage();
        await page.goto(site.url);
        const job = [join(import.meta.dirname, 'properties.ts'), 'checkKernels'];
        const ran = await onBareEngine({ page, site }, { build, wasmUrl: '/ggml.wasm', threads: 4, relaxed }, job);
        expect(ran).toEqual(KERNELS);
      } finally {
        await browser.close();
      }
    });
  }
}
