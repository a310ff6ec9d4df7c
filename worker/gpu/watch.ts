import { ToolmaskError } from '../../src/errors.js';
import type { RuntimeOptions } from '../llama/runtime.js';
import { ADAPTER_OPTIONS } from './device.js';

interface WatchedGpu {
  /** What llama.cpp gets as `navigator.gpu`. */
  readonly gpu: NonNullable<RuntimeOptions['gpu']>;
  /** Frees all that llama.cpp has on the GPU. */
  destroy(): void;
}

/** llama.cpp states no preference for an adapter. It only logs a lost device, and then waits on it. */
export function watchGpu(onLost: (error: ToolmaskError) => void): WatchedGpu {
  const devices: GPUDevice[] = [];

  async function requestAdapter(options?: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
    const adapter = await navigator.gpu.requestAdapter({ ...options, ...ADAPTER_OPTIONS });
    if (!adapter) return null;
    const requestDevice = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = async (descriptor) => {
      const device = await requestDevice(descriptor);
      devices.push(device);
      device.lost.then(({ message }) => {
        const advice = "Load the model again, with `device: 'cpu'` if this keeps happening.";
        onLost(new ToolmaskError('device-lost', `The GPU device was lost (${message}). ${advice}`));
      });
      return device;
    };
    return adapter;
  }

  return {
    gpu: { requestAdapter, wgslLanguageFeatures: navigator.gpu.wgslLanguageFeatures ?? new Set() },
    destroy() {
      for (const device of devices) device.destroy();
    },
  };
}
