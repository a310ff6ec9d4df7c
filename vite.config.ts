import { existsSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';
import { DIST } from './scripts/paths.js';

const ALL = {
  index: 'src/index.ts',
  core: 'src/core.ts',
  'ai-sdk': 'src/adapters/ai-sdk.ts',
  openai: 'src/adapters/openai.ts',
  mcp: 'src/adapters/mcp.ts',
  test: 'src/adapters/test.ts',
};
const ENTRIES = Object.fromEntries(
  Object.entries(ALL).map(([name, path]) => [name, existsSync(path) ? path : 'src/errors.ts']),
);
const pluginPath = './worker/build/plugin.ts';
const hasWorker = existsSync('worker/main.ts') && existsSync(pluginPath);
const enginePlugins = hasWorker
  ? [(await (await import('tsx/esm/api')).tsImport(pluginPath, import.meta.url)).enginePlugin()]
  : [];

/** The source marks its asset URLs so that this build leaves them alone. An app's build must not. */
function exposeAssetUrls(): Plugin {
  return { name: 'expose-asset-urls', renderChunk: (code) => code.replace(/\/\* @vite-ignore \*\/\s*/g, '') };
}

// Two bundles in one flat folder: the entry points, and a worker that imports nothing, so that apps can copy it as it is.
export default defineConfig({
  publicDir: false,
  builder: {},
  build: { outDir: DIST, target: 'es2022', reportCompressedSize: false },
  plugins: [
    { ...exposeAssetUrls(), applyToEnvironment: ({ name }) => name === 'client' },
    { name: 'engine', applyToEnvironment: ({ name }) => name === 'worker' && enginePlugins },
  ],
  environments: {
    client: {
      build: {
        lib: { entry: ENTRIES, formats: ['es'] },
        minify: false,
        emptyOutDir: true,
        rolldownOptions: { output: { chunkFileNames: 'chunk-[name].js' } },
      },
    },
    ...(hasWorker && {
      worker: {
        consumer: 'client',
        build: {
          lib: { entry: { worker: 'worker/main.ts' }, formats: ['es'] },
          emptyOutDir: false,
          rolldownOptions: { output: { codeSplitting: false, minify: true } },
        },
      },
    }),
  },
});
