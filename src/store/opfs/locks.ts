// How the tabs and workers of one origin share an entry. The browser frees a closed tab's locks.
//   use    shared by loads until the engine has read the files; exclusive for removal
//   write  exclusive, and taken inside `use`: whoever has it downloads, and the others wait
//   read   shared by loads that have the files; exclusive, inside `write`, to replace them
import type { Progress, ReportProgress } from '../progress.js';

type Notice = { readonly type: 'progress'; readonly progress: Progress } | { readonly type: 'remove' };

interface Peers {
  /** Shows the tabs that wait for this download how far it is. */
  share(progress: Progress): void;
  close(): void;
}

/** Returns the function that releases the lock. */
export function acquire(id: string, lock: 'use' | 'write' | 'read', options: LockOptions = {}): Promise<() => void> {
  return new Promise((granted, failed) => {
    navigator.locks
      .request(`toolmask/${id}/${lock}`, options, () => new Promise<void>((release) => granted(release)))
      .catch(failed);
  });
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
