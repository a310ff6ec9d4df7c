export interface Assets {
  readonly worker: string;
  readonly wasm: { readonly default: string; readonly compat: string };
}

/** Where the worker and the wasm files are. Bundlers copy a file only if its URL is spelled out just like this. */
export function findAssets(assetsUrl: string | URL | undefined, baseUrl: string): Assets {
  if (assetsUrl === undefined) {
    return {
      worker: new URL(/* @vite-ignore */ './worker.js', import.meta.url).href,
      wasm: {
        default: new URL(/* @vite-ignore */ './wllama.wasm', import.meta.url).href,
        compat: new URL(/* @vite-ignore */ './wllama-compat.wasm', import.meta.url).href,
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
