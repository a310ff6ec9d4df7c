import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { normalizePath, type Plugin } from 'vite';
import { prepareWasm } from './prepare-wasm.js';

const GLUE_MODULE = 'virtual:glue';

/** wllama's two builds. */
export const BUILDS = {
  default: {
    glue: '@wllama/wllama/src/wasm/wllama.js',
    wasm: '@wllama/wllama/esm/wasm/wllama.wasm',
    fileName: 'wllama.wasm',
  },
  compat: {
    glue: '@wllama/wllama-compat/wasm/wllama.js',
    wasm: '@wllama/wllama-compat/wasm/wllama.wasm',
    fileName: 'wllama-compat.wasm',
  },
} as const;

const { resolve } = createRequire(import.meta.url);

export const readPackageFile = (name: string): Promise<Buffer> => readFile(resolve(name));

/** An Emscripten script as the source of a `Glue` function. Its last three names matter only in Node. */
export async function glueSource(script: string): Promise<string> {
  return `function ({ Module, navigator, Worker, require, module, __dirname }) {
    ${await readPackageFile(script)}
    ;return () => ({ wasmModule, wasmMemory, wasmExports, wasmTable, Asyncify, FS, PThread, _malloc, _free, _wllama_start });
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
      for (const [name, { wasm, fileName }] of builds) {
        const source = await prepareWasm(await readPackageFile(wasm));
        this.emitFile({ type: 'asset', fileName, source });
        hashes[name] = createHash('sha256').update(source).digest('hex');
      }
      const imports = builds.map(([name, { glue }]) => `import ${name}Glue from ${JSON.stringify(resolve(glue))};`);
      return `${imports.join('')}
        export const GLUES = { ${builds.map(([name]) => `${name}: ${name}Glue`)} };
        export const WASM_HASHES = ${JSON.stringify(hashes)};`;
    },
  };
}
