import { defineConfig, type Plugin } from 'vite';
import { DIST } from './scripts/paths.js';

import { enginePlugin } from './worker/build/plugin.js';

const ENTRIES = {
  index: 'src/index.ts',
  node: 'src/node.ts',
  'node-worker': 'src/node/thread.ts',
  core: 'src/core.ts',
  select: 'src/select.ts',
  fields: 'src/fields.ts',
  'ai-sdk': 'src/adapters/ai-sdk/index.ts',
  openai: 'src/adapters/openai/index.ts',
  mcp: 'src/adapters/mcp/index.ts',
  react: 'src/adapters/react/index.ts',
  test: 'src/adapters/test/index.ts',
};

/** The source marks its asset URLs so that this build leaves them alone. An app's build must not. */
function exposeAssetUrls(): Plugin {
  return { name: 'expose-asset-urls', renderChunk: (code) => code.replace(/\/\* @vite-ignore \*\/\s*/g, '') };
}

/**
 * We use only the parser of @huggingface/jinja. Its built file has side effects that would keep 3 kB of its interpreter
 * in every page, so the parser is taken from the sources that it ships beside that file.
 */
function jinjaParserOnly(): Plugin {
  return {
    name: 'jinja-parser-only',
    load: {
      filter: { id: /@huggingface\/jinja\/dist\/index\.js$/ },
      handler: () => "export { tokenize } from '../src/lexer.ts'; export { parse } from '../src/parser.ts';",
    },
  };
}

function onlyIn(environment: string, plugin: Plugin): Plugin {
  return { ...plugin, applyToEnvironment: ({ name }) => name === environment };
}

// Two bundles in one flat folder: the entry points, and a worker that imports nothing, so that apps copy it as it is.
export default defineConfig({
  publicDir: false,
  builder: {},
  build: { outDir: DIST, target: 'es2022', reportCompressedSize: false },
  plugins: [jinjaParserOnly(), onlyIn('client', exposeAssetUrls()), onlyIn('worker', enginePlugin())],
  environments: {
    client: {
      build: {
        lib: { entry: ENTRIES, formats: ['es'] },
        minify: false,
        emptyOutDir: true,
        license: { fileName: 'licenses/page.md' },
        rolldownOptions: { external: ['react', /^node:/], output: { chunkFileNames: 'chunk-[name].js' } },
      },
    },
    worker: {
      consumer: 'client',
      build: {
        lib: { entry: { worker: 'worker/main.ts' }, formats: ['es'] },
        emptyOutDir: false,
        license: { fileName: 'licenses/worker.md' },
        rolldownOptions: { checks: { bundlerTimings: false }, output: { codeSplitting: false, minify: true } },
      },
    },
  },
});
