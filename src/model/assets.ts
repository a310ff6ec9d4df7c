interface Assets {
  readonly worker: string;
  readonly wasm: { readonly default: string; readonly compat: string };
}

/** Where the worker and the wasm files are. Bundlers copy a file only if its URL is spelled out just like this. */
export function findAssets(assetsUrl: string | URL | undefined, baseUrl: string): Assets {
  if (assetsUrl === undefined) {
    // Turbopack gives a bare path, which is resolved against the page. The dev server of Vite 7 and older moves this
    // code into `.vite/deps` without the files beside it, so the path is pointed back at the package.
    const resolve = ({ href }: URL): string =>
      new URL(href.replace('/node_modules/.vite/deps/', '/node_modules/toolmask/dist/'), baseUrl).href;
    return {
      worker: resolve(new URL(/* @vite-ignore */ './worker.js', import.meta.url)),
      wasm: {
        default: resolve(new URL(/* @vite-ignore */ './wllama.wasm', import.meta.url)),
        compat: resolve(new URL(/* @vite-ignore */ './wllama-compat.wasm', import.meta.url)),
      },
    };
  }
  const folder = new URL(assetsUrl, baseUrl);
  if (!folder.pathname.endsWith('/')) folder.pathname += '/';
  const inFolder = (name: string): string => new URL(name, folder).href;
  return {
    worker: inFolder('worker.js'),
    wasm: { default: inFolder('wllama.wasm'), compat: inFolder('wllama-compat.wasm') },
  };
}
