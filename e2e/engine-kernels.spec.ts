import { join } from 'node:path';
import { BUILDS, glueSource, readPackageFile } from '../worker/build/plugin.js';
import { prepareWasm } from '../worker/build/prepare-wasm.js';
import { WasmModule } from '../worker/build/wasm-module.js';
import { GGML_FUNCTIONS } from './kernels/functions.js';
import { expect, test } from './support/fixtures.js';

const KERNELS = [
  ...['Q8_0', 'Q4_0', 'Q5_0', 'Q4_K', 'Q5_K', 'Q6_K', 'F16'],
  ...['heads of 64', 'heads of 80', 'heads of 128', 'heads of 256', 'SwiGLU'],
];

/** The wasm as it ships, with ggml's own functions exported too. */
async function wasmWithGgml(build) {
  const module = new WasmModule(await readPackageFile(BUILDS[build].wasm));
  for (const [name, signature] of Object.entries(GGML_FUNCTIONS))
    module.exportFunction(module.find(name, signature), name);
  return prepareWasm(module.write());
}

for (const build of ['default', 'compat']) {
  for (const relaxed of [true, false]) {
    const simd = relaxed ? 'relaxed' : 'plain';
    test(`the ${build} build's kernels in ${simd} SIMD agree with llama.cpp's, and with themselves in any batch`, async ({
      page,
      site,
    }) => {
      const serve = (path, type, body) => {
        site.route(path, (_, response) => response.writeHead(200, { 'Content-Type': type }).end(body));
        return path;
      };
      const wasmUrl = serve('/ggml.wasm', 'application/wasm', await wasmWithGgml(build));
      const script = `import { start } from '${await site.moduleUrl(join(import.meta.dirname, 'kernels/worker.ts'))}';
        start(${await glueSource(BUILDS[build].glue)}, ${JSON.stringify({ build, wasmUrl, relaxed })});`;
      const ran = await page.evaluate(
        (url) =>
          new Promise((resolve) => {
            const worker = new Worker(url, { type: 'module' });
            worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message);
          }),
        serve('/kernels.js', 'text/javascript', script),
      );
      expect(ran).toEqual(KERNELS);
    });
  }
}
