/** llama.cpp's further threads. Each is a worker that runs the same script as the model's own, under another name. */
import { GLUES } from 'virtual:glue';
import { host } from './host.js';
import type { Build } from './llama/abi.js';
import type { GlueScope } from './llama/glue.js';
import { startHelperThread } from './llama/helper-thread.js';

/** Emscripten knows its threads by this start of their name. */
const THREAD_NAME = 'em-pthread';

export const isHelperThread = (): boolean => host.threadName.startsWith(THREAD_NAME);

/**
 * While threads compute, each waits for the others and takes no message. So one that fails tells the page itself, on
 * the channel named `alarm`.
 */
export function threadClass(build: Build, alarm: string): GlueScope['Worker'] {
  // Emscripten calls this with `new`, which an arrow function does not allow.
  function Thread(): Worker {
    return host.startThread(`${THREAD_NAME} ${build} ${alarm}`, (message) => raiseAlarm(alarm, message));
  }
  return Thread as unknown as GlueScope['Worker'];
}

export function runHelperThread(): void {
  const [, build, alarm] = host.threadName.split(' ');
  host.onCrash((message) => raiseAlarm(alarm, message));
  startHelperThread(GLUES[build as Build]);
}

function raiseAlarm(alarm: string, message = 'One of its threads did not start.'): void {
  new BroadcastChannel(alarm).postMessage(message);
}
