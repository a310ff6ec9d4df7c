/** llama.cpp's further threads. Each is a worker that runs the same script as the model's own, under another name. */
import { GLUES } from 'virtual:glue';
import type { Build } from './llama/abi.js';
import type { GlueScope } from './llama/glue.js';
import { startHelperThread } from './llama/helper-thread.js';

/** Emscripten knows its threads by this start of their name. */
const THREAD_NAME = 'em-pthread';

export const isHelperThread: boolean = self.name.startsWith(THREAD_NAME);

/**
 * While threads compute, each waits for the others and takes no message. So one that fails tells the page itself, on
 * the channel named `alarm`.
 */
export function threadClass(build: Build, alarm: string): GlueScope['Worker'] {
  return class extends Worker {
    constructor() {
      super(location.href, { type: 'module', name: `${THREAD_NAME} ${build} ${alarm}` });
      this.addEventListener('error', (event) => {
        // Emscripten's own listener would throw the event again.
        event.stopImmediatePropagation();
        raiseAlarm(alarm, event);
      });
    }
  };
}

export function runHelperThread(): void {
  const [, build, alarm] = self.name.split(' ');
  addEventListener('error', (event) => raiseAlarm(alarm, event));
  // Emscripten throws such a reason again, as an error.
  addEventListener('unhandledrejection', (event) => event.preventDefault());
  startHelperThread(GLUES[build as Build]);
}

function raiseAlarm(alarm: string, event: ErrorEvent): void {
  event.preventDefault();
  new BroadcastChannel(alarm).postMessage(event.message ?? 'One of its threads did not start.');
}
