import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { normalizePath, type Plugin } from 'vite';
import { prepareWasm } from './prepare-wasm.js';
import { mismatch } from './wasm-module.js';

const GLUE_MODULE = 'virtual:glue';

/** wllama's two builds. */
export const BUILDS = {
  default: {
    glue: '@wllama/wllama/src/wasm/wllama.js',
    wasm: '@wllama/wllama/esm/wasm/wllama.wasm',
    sha256: '79ac5be917b71d50571a4f584436a9f6baf6b6e57719d094ed8bd950e9a65780',
    fileName: 'wllama.wasm',
  },
  compat: {
    glue: '@wllama/wllama-compat/wasm/wllama.js',
    wasm: '@wllama/wllama-compat/wasm/wllama.wasm',
    sha256: '35df8c1e2f7dbd74b8e8b01054fb9f1fbe86cf566945fbf4cef3965855a8b92e',
    fileName: 'wllama-compat.wasm',
  },
} as const;

const { resolve } = createRequire(import.meta.url);

export const readPackageFile = (name: string): Promise<Buffer> => readFile(resolve(name));

const sha256Of = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** One of wllama's wasm files. The offsets in `abi.ts` and the changes to its shaders hold for these very bytes. */
export async function readPinnedWasm({ wasm, sha256 }: { wasm: string; sha256: string }): Promise<Uint8Array> {
  const bytes = await readPackageFile(wasm);
  if (sha256Of(bytes) !== sha256) throw mismatch(`the pinned hash: that of ${wasm} is ${sha256Of(bytes)}`);
  return bytes;
}

/**
 * An Emscripten script as the source of a `Glue` function. Its last three names matter only in Node. Without `waitAsync`
 * it has threads wake it by messages. With it, it would wait for ever, and keep a stopped runtime's memory alive.
 */
export async function glueSource(script: string): Promise<string> {
  return `function ({ Module, navigator, Worker, require, module, __dirname }) {
    const Atomics = { __proto__: globalThis.Atomics, waitAsync: undefined };
    ${await readPackageFile(script)}
    ;return () => ({ wasmModule, wasmMemory, wasmExports, wasmTable, Asyncify, FS, PThread, WebGPU, _malloc, _free, _wllama_start });
  }`;
}

/** Emits both wasm files, and gives the worker each one's Emscripten script. */
export function enginePlugin(): Plugin {
  const builds = Object.entries(BUILDS);
  return {
    name: 'toolmask-engine',
    enforce: 'pre',
    resolveId: (id) => (id === GLUE_MODULE ? `\0${GLUE_MODULE}` : undefined),
    async load(id) {
      // The scripts keep their own paths as modules, by which the bundler finds their licences.
      if (builds.some(([, { glue }]) => id === normalizePath(resolve(glue))))
        return `export default ${await glueSource(id)}`;
      if (id !== `\0${GLUE_MODULE}`) return;
      const hashes: Record<string, string> = {};
      for (const [name, build] of builds) {
        const source = await prepareWasm(await readPinnedWasm(build));
        this.emitFile({ type: 'asset', fileName: build.fileName, source });
        hashes[name] = sha256Of(source);
      }
      const imports = builds.map(([name, { glue }]) => `import ${name}Glue from ${JSON.stringify(resolve(glue))};`);
      return `${imports.join('')}
        export const GLUES = { ${builds.map(([name]) => `${name}: ${name}Glue`)} };
        export const WASM_HASHES = ${JSON.stringify(hashes)};`;
    },
  };
}
