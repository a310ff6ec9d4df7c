/**
 * How the tabs and workers of one origin share an entry. Each entry has three Web Locks, which the browser frees when a
 * tab closes:
 *
 *   use    Every load shares it until the engine has read the files. A removal takes it alone.
 *   write  One load takes it alone, inside `use`, in order to download. The others wait for it.
 *   read   Loads that have the files share it. A download takes it alone, inside `write`, to replace those files.
 *
 * Each entry also has a broadcast channel, on which a download shares its progress and a removal stops the download.
 */
import { type Lock, platform } from '../platform.js';
import type { Progress, ReportProgress } from '../progress.js';

type Notice = { readonly type: 'progress'; readonly progress: Progress } | { readonly type: 'remove' };

interface Peers {
  /** Shows the tabs that wait for this download how far it is. */
  share(progress: Progress): void;
  close(): void;
}

/** Waits for one of an entry's locks, and gives the function that releases it. */
export function acquire(id: string, lock: 'use' | 'write' | 'read', options?: Lock): Promise<() => void> {
  return platform.lock(`toolmask/${id}/${lock}`, options);
}

export function joinPeers(id: string, on: { progress: ReportProgress; remove(): void }): Peers {
  const channel = openChannel(id);
  channel.onmessage = ({ data }: MessageEvent<Notice>) => {
    if (data.type === 'progress') on.progress(data.progress);
    else if (data.type === 'remove') on.remove();
  };
  return {
    share: (progress) => channel.postMessage({ type: 'progress', progress } satisfies Notice),
    close: () => channel.close(),
  };
}

/** Stops the entry's download in any tab, and waits until no load needs its files. */
export function acquireForRemoval(id: string): Promise<() => void> {
  const granted = acquire(id, 'use');
  const channel = openChannel(id);
  channel.postMessage({ type: 'remove' } satisfies Notice);
  channel.close();
  return granted;
}

function openChannel(id: string): BroadcastChannel {
  return new BroadcastChannel(`toolmask/${id}`);
}
