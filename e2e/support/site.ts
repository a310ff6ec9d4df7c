import { basename, dirname, join } from 'node:path';
import { build, type Rolldown } from 'vite';
import { DIST, ROOT } from '../../scripts/paths.js';
import { type Server, type ServerOptions, startServer } from './server.js';

/** A server with the built library under `/lib/`, and a blank page that puts it on `window`. */
export interface Site extends Server {
  /** The blank page. */
  readonly url: string;
  /** Serves a file from disk, such as a model, and gives its URL. */
  fileUrl(path: string): string;
  /** Bundles a TypeScript module for the page to `import()`. Its `toolmask` imports get the built library. */
  moduleUrl(path: string): Promise<string>;
}

const LIBRARY_IMPORT = /^toolmask(?:\/(.+))?$/;
const bundles = new Map<string, Promise<string>>();

export async function startSite(options?: ServerOptions): Promise<Site> {
  const server = await startServer(options);
  const names = new Map<string, number>();
  const folderFor = (path: string): string => {
    if (!names.has(path)) names.set(path, names.size);
    return `/files/${names.get(path)}/`;
  };
  const serveText = (path: string, type: string, text: string): string => {
    server.route(path, (_, response) =>
      response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8` }).end(text),
    );
    return server.origin + path;
  };
  const moduleUrl = async (path: string): Promise<string> => {
    const code = bundles.get(path) ?? bundle(path);
    bundles.set(path, code);
    return serveText(`${folderFor(path)}module.js`, 'text/javascript', await code);
  };

  server.mount('/lib/', DIST);
  const globals = await moduleUrl(join(import.meta.dirname, 'page-globals.ts'));
  const html = `<!doctype html><html lang="en"><title>toolmask</title><script type="module" src="${globals}"></script>`;
  return {
    ...server,
    url: serveText('/blank.html', 'text/html', html),
    moduleUrl,
    fileUrl(path) {
      server.mount(folderFor(path), dirname(path));
      return server.origin + folderFor(path) + basename(path);
    },
  };
}

async function bundle(entry: string): Promise<string> {
  const results = await build({
    configFile: false,
    root: ROOT,
    logLevel: 'warn',
    define: { 'process.env.NODE_ENV': '"production"' },
    build: {
      write: false,
      minify: false,
      lib: { entry, formats: ['es'] },
      rolldownOptions: {
        external: LIBRARY_IMPORT,
        output: { codeSplitting: false, paths: (id) => `/lib/${id.match(LIBRARY_IMPORT)?.[1] ?? 'index'}.js` },
      },
    },
  });
  return (results as Rolldown.RolldownOutput[])[0].output[0].code;
}
