/**
 * Shared and exclusive locks between the threads and processes that use one store, such as a test runner's. Whoever
 * wants a lock puts a claim in a folder, and then looks for rival claims. If there is one, it withdraws and tries again.
 */
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { wait } from '../store/http/wait.js';
import type { Lock } from '../store/platform.js';

const RETRY_MS = 100;
const RENEW_MS = 2000;
/** A claim that is not renewed lapses. That frees those of other machines, and of process ids that were used again. */
const LAPSE_MS = 30_000;

const hash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);
const holder = (thread: number): string => `${hash(hostname())}.${process.pid}.${thread}.`;

export async function takeLock(folder: string, name: string, { mode = 'exclusive', signal }: Lock = {}) {
  const claim = `${holder(threadId)}${hash(name)}.${mode}.${randomUUID()}`;
  const path = join(folder, claim);
  const withdraw = (): void => rmSync(path, { force: true });
  const isRival = (other: string): boolean => {
    const [host, pid, , lock, otherMode] = other.split('.');
    if (other === claim || lock !== hash(name) || (mode === 'shared' && otherMode === 'shared')) return false;
    const renewed = statSync(join(folder, other), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - renewed < LAPSE_MS && (host !== hash(hostname()) || isRunning(Number(pid)))) return true;
    rmSync(join(folder, other), { force: true });
    return false;
  };

  for (;;) {
    signal?.throwIfAborted();
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(path, '');
    } catch (error) {
      // A store that can only be read, as in a container's image, needs no lock.
      if (['EROFS', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) return () => {};
      throw error;
    }
    if (!readdirSync(folder).some(isRival)) break;
    withdraw();
    await wait(Math.random() * RETRY_MS, signal ?? new AbortController().signal);
  }
  const renewal = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), RENEW_MS).unref();
  return () => {
    clearInterval(renewal);
    withdraw();
  };
}

/** Frees the locks of one of this process's threads, which has ended. */
export function freeLocksOf(folder: string, thread: number): void {
  try {
    for (const claim of readdirSync(folder)) if (claim.startsWith(holder(thread))) rmSync(join(folder, claim));
  } catch {
    // Most likely no lock was ever taken. Any that is left will lapse.
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
