import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');

/** Where the library is built. `TOOLMASK_DIST` lets several builds stand side by side. */
export const DIST = resolve(ROOT, process.env.TOOLMASK_DIST ?? 'dist');

/** Generated files that are slow to make and safe to delete. */
export const CACHE = resolve(ROOT, '.cache');
