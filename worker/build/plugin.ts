import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build, type Plugin, type Rolldown } from 'vite';
import type { BuildLayout } from '../hook/protocol.js';
import { prepareWasm } from './prepare-wasm.js';

const SCRIPTS_MODULE = 'virtual:engine-scripts';

/** wllama's two builds. */
export const BUILDS = {
  default: {
    glue: '@wllama/wllama/src/wasm/wllama.js',
    wasm: '@wllama/wllama/esm/wasm/wllama.wasm',
    fileName: 'wllama.wasm',
    pointerSize: 8,
    defaultsAddress: 2252156,
  },
  compat: {
    glue: '@wllama/wllama-compat/wasm/wllama.js',
    wasm: '@wllama/wllama-compat/wasm/wllama.wasm',
    fileName: 'wllama-compat.wasm',
    pointerSize: 4,
    defaultsAddress: 2217488,
  },
} as const;

export const readPackageFile = (name: string): Promise<Buffer> =>
  readFile(createRequire(import.meta.url).resolve(name));

/** Emits both wasm files, and gives the worker each one's Emscripten glue with the hook appended. */
export function enginePlugin(): Plugin {
  return {
    name: 'toolmask-engine',
    resolveId: (id) => (id === SCRIPTS_MODULE ? `\0${SCRIPTS_MODULE}` : undefined),
    async load(id) {
      if (id !== `\0${SCRIPTS_MODULE}`) return;
      const glues: Record<string, string> = {};
      for (const [name, { glue, wasm, fileName, pointerSize, defaultsAddress }] of Object.entries(BUILDS)) {
        const { wasm: source, slots } = await prepareWasm(await readPackageFile(wasm));
        this.emitFile({ type: 'asset', fileName, source });
        const layout: BuildLayout = { slots, pointerSize, defaultsAddress };
        glues[name] = `${await readPackageFile(glue)}\n;var BUILD_LAYOUT = ${JSON.stringify(layout)};\n`;
      }
      return `export const GLUE = ${JSON.stringify(glues)};\nexport const HOOK = ${JSON.stringify(await bundleHook())};`;
    },
  };
}

async function bundleHook(): Promise<string> {
  const entry = fileURLToPath(new URL('../hook/main.ts', import.meta.url));
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    build: { write: false, target: 'es2022', lib: { entry, name: 'hook', formats: ['iife'] } },
  })) as Rolldown.RolldownOutput[];
  return output[0].code;
}
