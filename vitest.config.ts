import { normalizePath } from 'vite';
import { defineConfig, type Plugin } from 'vitest/config';
import { ROOT } from './scripts/paths.js';

const LIBRARY = normalizePath(`${ROOT}/src`);

/**
 * Vitest reads an imported name through a getter at each use, which slows the matcher's inner loops a hundredfold. This
 * makes the library read each import once, as it loads. That is safe because the library has no import cycles.
 */
const bindImports: Plugin = {
  name: 'bind-imports',
  enforce: 'post',
  transform(code, id) {
    if (!id.startsWith(`${LIBRARY}/`) || id.endsWith('.test.ts')) return;
    let count = 0;
    const bind = (_: string, names: string | undefined, namespace: string, path: string): string => {
      const module = `module${++count}`;
      const binding = names ? `{${names.replaceAll(' as ', ': ')}} = ${module}` : `${namespace} = { ...${module} }`;
      return `import * as ${module} from ${path}; const ${binding};`;
    };
    return { code: code.replace(/^import (?:\{([^}]+)\}|\* as (\w+)) from (["']\..*);$/gm, bind), map: null };
  },
};

export default defineConfig({
  plugins: [bindImports],
  // The demo imports the package by name, and its tests run before the package is built.
  resolve: { alias: [{ find: /^toolmask$/, replacement: `${LIBRARY}/index.ts` }] },
  test: {
    include: ['{src,worker,scripts,demo,bench}/**/*.test.ts'],
    testTimeout: 120_000,
    maxWorkers: '100%',
    // These are megabytes of plain JavaScript, which Vitest would transform because of their names.
    server: { deps: { external: [/recognizers-text/] } },
  },
});
