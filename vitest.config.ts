import { defineConfig, type Plugin } from 'vitest/config';

/** Vitest reads each imported name through a getter, which slows the matcher's inner loops a hundredfold. */
const bindImports: Plugin = {
  name: 'bind-imports',
  enforce: 'post',
  transform(code, id) {
    if (!/src\/mask\/(?!testing)[\w/-]+\.ts$/.test(id)) return;
    let count = 0;
    const bind = (_: string, names: string | undefined, namespace: string, path: string): string => {
      const binding = names ? `{${names}} = module${++count}` : `${namespace} = { ...module${++count} }`;
      return `import * as module${count} from ${path}; const ${binding};`;
    };
    return { code: code.replace(/^import (?:\{([^}]*)\}|\* as (\w+)) from (.*);$/gm, bind), map: null };
  },
};

export default defineConfig({
  plugins: [bindImports],
  test: { include: ['{src,worker,scripts,demo,bench}/**/*.test.ts'], testTimeout: 120_000 },
});
