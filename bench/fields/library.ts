import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import buildLibrary from '../../scripts/build-library.js';
import { DIST } from '../../scripts/paths.js';

export type Library = typeof import('toolmask') & typeof import('toolmask/fields');

/** The library as it is built, since a model runs in the built worker. */
export async function builtLibrary(): Promise<Library> {
  await buildLibrary();
  const load = (file: string) => import(pathToFileURL(join(DIST, file)).href);
  return { ...(await load('node.js')), ...(await load('fields.js')) };
}
