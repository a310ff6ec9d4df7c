import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { BUILDS, glueSource, readPackageFile } from '../../build/plugin.js';
import { prepareWasm } from '../../build/prepare-wasm.js';
import { LlamaModel } from '../model.js';
import { Runtime } from '../runtime.js';

const compiled = new Map();

/**
 * llama.cpp in this process, on one thread. Node 20 runs only the compat build. `prepare` makes the wasm from wllama's,
 * for tests that compare one way of doing so with another.
 */
export async function startInNode({ build = 'compat', prepare = prepareWasm } = {}): Promise<Runtime> {
  const { glue: script, wasm } = BUILDS[build];
  const modules = compiled.get(prepare) ?? {};
  compiled.set(prepare, modules);
  modules[build] ??= readPackageFile(wasm).then(prepare).then(WebAssembly.compile);
  const start = new Function(`return ${await glueSource(script)}`)();
  const glue = (scope) => start({ ...scope, require: createRequire(import.meta.url), __dirname: '.' });
  return Runtime.start({ build, glue, module: await modules[build], threads: 1 });
}

/** Runs `work` with a file on disk as a `VirtualFile`. */
async function withDiskFile(path: string, work) {
  const descriptor = openSync(path, 'r');
  try {
    const read = (target, position) => void readSync(descriptor, target, 0, target.length, position);
    return await work({ size: fstatSync(descriptor).size, read });
  } finally {
    closeSync(descriptor);
  }
}

export function loadInNode(runtime: Runtime, path: string): Promise<LlamaModel> {
  return withDiskFile(path, (file) => LlamaModel.load(runtime, [file]));
}
