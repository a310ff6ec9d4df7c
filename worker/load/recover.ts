import { messageOf, ToolmaskError } from '../../src/errors.js';
import { type Launched, type LoadListeners, launch } from './launch.js';
import type { Opened } from './open-files.js';

/** What a load has set up, on whichever device it now is. */
export interface Running<T> {
  /** If the GPU fails meanwhile, `work` is called once more, with what was set up on the CPU. */
  use<Result>(work: (current: T) => Result | Promise<Result>): Promise<Result>;
}

/** As `launch`. If the GPU fails later, and the app has not insisted on it, the same files are launched on the CPU. */
export async function launchWithRecovery<T>(
  opened: Opened,
  listeners: LoadListeners,
  setUp: (launched: Launched) => Promise<T>,
): Promise<Running<T>> {
  const onDeath: LoadListeners['onDeath'] = (error) => {
    if (error.code !== 'device-lost' || opened.request.device === 'webgpu') return listeners.onDeath(error);
    const device = { kind: 'cpu', reason: messageOf(error.cause) } as const;
    current = launch({ ...opened, device }, { ...listeners, onProgress() {} }, setUp);
    current.catch(({ message }) => {
      listeners.onDeath(new ToolmaskError('device-lost', `${error.message} (The CPU could not take over: ${message})`));
    });
  };
  let current = launch(opened, { ...listeners, onDeath }, setUp);
  await current;
  return {
    async use(work) {
      const used = current;
      try {
        return await work(await used);
      } catch (error) {
        if (current === used) throw error;
        return work(await current);
      }
    },
  };
}
