import { join } from 'node:path';
import { build, type Plugin, type Rolldown } from 'vite';
import { DIST, ROOT } from '../../scripts/paths.js';

const LIBRARY_IMPORT = /^toolmask(?:\/(.+))?$/;

/**
 * Bundles a program with React's development build, in which StrictMode renders and subscribes twice. The program gets
 * `library.ts` as `toolmask`. The page loads the built library from `/lib/`, but for the hook, which needs that React.
 */
export async function bundleProgram(code: string): Promise<string> {
  const entry = join(import.meta.dirname, 'program.tsx');
  const program: Plugin = {
    name: 'program',
    enforce: 'pre',
    load: (id) => (id === entry ? code : undefined),
    resolveId(id, importer) {
      if (id === entry) return entry;
      if (id === 'toolmask' && importer === entry) return join(import.meta.dirname, 'library.ts');
      if (id === 'toolmask/react') return join(DIST, 'react.js');
      const match = id.match(LIBRARY_IMPORT);
      return match ? { id: `/lib/${match[1] ?? 'index'}.js`, external: 'absolute' } : undefined;
    },
  };
  const results = await build({
    configFile: false,
    root: ROOT,
    logLevel: 'error',
    plugins: [program],
    define: { 'process.env.NODE_ENV': '"development"' },
    build: {
      write: false,
      minify: false,
      lib: { entry, formats: ['es'] },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
  return (results as Rolldown.RolldownOutput[])[0].output[0].code;
}
