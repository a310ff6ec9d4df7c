import { posix } from 'node:path';
import { parseSync, Visitor } from 'vite';

/** A file imports only from its own layer and from those listed before it. */
const LAYERS = [
  ['src/errors.', 'src/limits.', 'src/options.'],
  ['src/mask/'],
  ['src/schema/'],
  ['src/automaton/'],
  ['src/template/'],
  ['src/formats/'],
  ['src/plan/'],
  ['src/run/'],
  ['src/store/'],
  ['worker/'],
  ['src/model/', 'src/adapters/'],
  ['src/select/', 'src/fields/'],
  ['src/index.', 'src/core.', 'src/select.', 'src/fields.'],
  ['src/node/', 'src/node.'],
];

interface Import {
  specifier: string;
  typesOnly: boolean;
}

export const isTestCode = (path: string): boolean => /\.test\.|\/testing\//.test(path);

/** What is wrong with the imports of one file of the library or the demo. `path` starts at the project's root. */
export function importFaults(path: string, source: string): string[] {
  const isDemo = path.startsWith('demo/');
  if (!isDemo && layerOf(path) < 0) return [`${path} is in no layer`];
  return importsOf(path, source).flatMap((found) => {
    const fault = isDemo ? demoFault(path, found) : libraryFault(path, found);
    return fault ? [`${path} imports ${found.specifier}: ${fault}`] : [];
  });
}

/**
 * Chains of imports that lead back to their start, among files given by path with their source. Every tangle of files
 * shows at least one. An import of types alone is no link, since it is gone when the code runs.
 */
export function importCycles(sources: ReadonlyMap<string, string>): string[] {
  const cycles: string[] = [];
  const done = new Set<string>();
  function visit(path: string, chain: readonly string[]): void {
    if (chain.includes(path)) cycles.push([...chain.slice(chain.indexOf(path)), path].join(' → '));
    const source = sources.get(path);
    if (source === undefined || done.has(path)) return;
    done.add(path);
    for (const { specifier, typesOnly } of importsOf(path, source)) {
      if (typesOnly || !specifier.startsWith('.')) continue;
      const target = posix.join(posix.dirname(path), specifier).replace(/\.js$/, '.ts');
      visit(sources.has(target) ? target : `${target}x`, [...chain, path]);
    }
  }
  for (const path of sources.keys()) visit(path, []);
  return cycles;
}

function libraryFault(path: string, { specifier, typesOnly }: Import): string | undefined {
  const inWorker = path.startsWith('worker/');
  if (specifier.startsWith('@wllama/') && !inWorker) return 'only worker/ knows wllama';
  if (specifier === 'comlink' && layerOf(path) <= layerOf('src/run/')) return 'this layer knows no worker';
  const runsInNode = path.startsWith('src/node/') || path.startsWith('worker/build/');
  if (specifier.startsWith('node:') && !runsInNode) return 'no Node code may reach a page';
  if (!specifier.startsWith('.')) return undefined;
  const target = posix.join(posix.dirname(path), specifier);
  if (!specifier.endsWith('.js')) return 'a relative import ends in .js';
  // That folder runs at build time, in Node, and is in no bundle.
  if (path.startsWith('worker/build/') && target === 'scripts/paths.js') return undefined;
  if (isTestCode(target)) return 'that is test code';
  if (layerOf(target) < 0 || layerOf(target) > layerOf(path)) return 'that is not in an earlier layer';
  if (target.startsWith('worker/') && !inWorker && !typesOnly) return "the page takes only the worker's types";
  return undefined;
}

function demoFault(path: string, { specifier }: Import): string | undefined {
  const reachesIn = specifier.startsWith('.') && layerOf(posix.join(posix.dirname(path), specifier)) >= 0;
  return reachesIn ? 'the demo imports toolmask as any app does' : undefined;
}

function layerOf(path: string): number {
  return LAYERS.findIndex((prefixes) => prefixes.some((prefix) => path.startsWith(prefix)));
}

function importsOf(path: string, source: string): Import[] {
  const found: Import[] = [];
  const add = (specifier: unknown, kind?: string): void => {
    if (typeof specifier === 'string') found.push({ specifier, typesOnly: kind === 'type' });
  };
  new Visitor({
    ImportDeclaration: (node) => add(node.source.value, node.importKind),
    ExportNamedDeclaration: (node) => add(node.source?.value, node.exportKind),
    ExportAllDeclaration: (node) => add(node.source.value, node.exportKind),
    ImportExpression: ({ source }) => add(source.type === 'Literal' && source.value),
  }).visit(parseSync(path, source).program);
  return found;
}
