import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CACHE } from '../paths.js';

const FOLDER = join(CACHE, 'models');

type Content = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Where the cache keeps a file, whether or not it has been made. */
export const cachePath = (name: string): string => join(FOLDER, name);

/** The path of a file in the cache, made first if need be. It appears whole or not at all, even if processes race. */
export async function cachedFile(name: string, create: () => Content | Promise<Content>): Promise<string> {
  const path = cachePath(name);
  if (existsSync(path)) return path;
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, await create());
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  return path;
}
