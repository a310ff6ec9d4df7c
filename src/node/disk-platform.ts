import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Platform } from '../store/platform.js';
import { DiskFile } from './disk-file.js';
import { DiskFolder } from './disk-folder.js';
import { takeLock } from './disk-locks.js';

function storeFolder(): string {
  const { TOOLMASK_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(TOOLMASK_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'toolmask'));
}

export const lockFolder = (): string => join(storeFolder(), 'locks');

/** The store in a folder on disk, with the same layout as in a browser. */
export const diskPlatform: Platform = {
  baseUrl: () => pathToFileURL(process.cwd() + sep).href,
  storageRoot: async () => new DiskFolder(storeFolder()) as unknown as FileSystemDirectoryHandle,
  canWrite: () => true,
  lock: (name, options) => takeLock(lockFolder(), name, options),
  async openReader(file) {
    if (file instanceof DiskFile) return file.openReader();
    const bytes = Buffer.from(await file.arrayBuffer());
    return { read: (target, { at }) => bytes.copy(target, 0, at, at + target.length), close() {} };
  },
  findFile(text) {
    if (/^file:/i.test(text)) return text;
    // A path is not a URL: its `%`, `#` and `?` are plain characters. One that looks like a hub id wins if it is a file.
    const path = text.replace(/^~(?=[\\/])/, homedir);
    return isAbsolute(path) || text.startsWith('.') || isFile(path) ? pathToFileURL(path).href : undefined;
  },
  openFile: async (url) => DiskFile.open(fileURLToPath(url)),
};

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
