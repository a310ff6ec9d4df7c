/** Runs on the engine thread, at the end of the Emscripten glue, before the wasm has started. */
import { expose } from 'comlink';
import { ADAPTER_OPTIONS } from '../device.js';
import { glue } from './glue.js';
import { installHooks, post } from './hooks.js';

/**
 * A run of llama.cpp's defaults, for which wllama has no options. It would keep 32 checkpoints of a recurrent
 * state, and 8,192 MiB of past prompts' states, in a memory of 4 GiB.
 */
const DEFAULTS = [257, 32, 0, 8192, 8192];
const BOUNDED = [257, 4, 0, 8192, 0];

function boundCaches(): void {
  const defaults = new Int32Array(glue.buffer(), glue.layout.defaultsAddress, DEFAULTS.length);
  if (defaults.join() !== DEFAULTS.join()) throw new Error('The wasm is of another version.');
  defaults.set(BOUNDED);
}

/** llama.cpp only logs a lost device, and then waits on it. */
function reportLostDevices(gpu: GPU): void {
  const requestAdapter = gpu.requestAdapter.bind(gpu);
  gpu.requestAdapter = async (options) => {
    const adapter = await requestAdapter({ ...options, ...ADAPTER_OPTIONS });
    if (!adapter) return adapter;
    const requestDevice = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = async (descriptor) => {
      const device = await requestDevice(descriptor);
      device.lost.then(({ message }) => post({ verb: 'hook.device-lost', message }));
      return device;
    };
    return adapter;
  };
}

if (!glue.isHelperThread) {
  const module = glue.module();
  const { onAbort, onRuntimeInitialized } = module;
  module.onAbort = (reason) => {
    // wllama hangs on a reason that is not a string.
    onAbort(String(reason));
    // Emscripten goes on to throw the reason, which is now reported.
    addEventListener('unhandledrejection', (event) => event.preventDefault());
  };
  module.onRuntimeInitialized = () => {
    try {
      boundCaches();
      expose(installHooks());
    } catch (error) {
      return module.onAbort(error);
    }
    onRuntimeInitialized();
  };

  // wllama's messages have a verb. The others are comlink's.
  const wllamaListener = self.onmessage;
  self.onmessage = (event) => event.data?.verb && wllamaListener?.call(self, event);

  if (navigator.gpu) reportLostDevices(navigator.gpu);
}
