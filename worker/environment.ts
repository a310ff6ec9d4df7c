import { messageOf, ToolmaskError } from '../src/errors.js';
import type { Build, LoadRequest } from './protocol.js';

const EMPTY_WASM = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
const MAX_THREADS = 8;

export type Device = { readonly kind: 'webgpu' } | { readonly kind: 'cpu'; readonly reason: string };

/** Fails, before any download, where wllama would hang. */
export async function checkEnvironment(): Promise<void> {
  if (typeof WebAssembly === 'undefined') {
    throw new ToolmaskError('unsupported-environment', 'WebAssembly is switched off. Use a browser that has it.');
  }
  await WebAssembly.compile(EMPTY_WASM).catch((error) => {
    const advice = "Add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy.";
    throw new ToolmaskError('wasm-unavailable', `WebAssembly is blocked. ${advice} (${messageOf(error)})`);
  });
  if (!(await canStartBlobWorker())) {
    const advice = "Add `worker-src 'self' blob:` to the Content-Security-Policy.";
    throw new ToolmaskError('worker-blocked', `The engine's worker is blocked. ${advice}`);
  }
}

async function canStartBlobWorker(): Promise<boolean> {
  const url = URL.createObjectURL(new Blob(['postMessage(0); close();'], { type: 'text/javascript' }));
  try {
    const worker = new Worker(url, { type: 'module' });
    return await new Promise((resolve) => {
      worker.onmessage = () => resolve(true);
      worker.onerror = () => resolve(false);
    });
  } catch {
    return false;
  } finally {
    URL.revokeObjectURL(url);
  }
}

/** The default build needs promise integration and 64-bit memory, which Safari lacks. */
export function chooseBuild(): Build {
  if (!('Suspending' in WebAssembly)) return 'compat';
  try {
    new WebAssembly.Memory({ address: 'i64', initial: 1n } as unknown as WebAssembly.MemoryDescriptor);
    return 'default';
  } catch {
    return 'compat';
  }
}

/** Half of the logical cores, which is about the physical ones, but two where there are two. */
export function chooseThreads(): number {
  const cores = navigator.hardwareConcurrency || 1;
  return Math.min(cores, MAX_THREADS, Math.max(2, Math.floor(cores / 2)));
}

export async function chooseDevice(wanted: LoadRequest['device']): Promise<Device> {
  if (wanted === 'cpu') return { kind: 'cpu', reason: "The `device` option is 'cpu'." };
  const obstacle = await webGpuObstacle().catch((error) => `WebGPU gave no device: ${messageOf(error)}`);
  return obstacle ? fallBack(wanted, obstacle) : { kind: 'webgpu' };
}

/** The CPU, unless the app asked for WebGPU alone. */
export function fallBack(wanted: LoadRequest['device'], reason: string): Device {
  if (wanted !== 'webgpu') return { kind: 'cpu', reason };
  throw new ToolmaskError('webgpu-unavailable', `${reason} Use \`device: 'auto'\` to fall back to the CPU.`);
}

async function webGpuObstacle(): Promise<string | undefined> {
  if (!navigator.gpu) return 'This browser has no WebGPU in workers.';
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) return 'WebGPU found no adapter.';
  if (!adapter.features.has('shader-f16')) return 'The WebGPU adapter lacks the shader-f16 feature.';
  (await adapter.requestDevice({ requiredFeatures: ['shader-f16'] })).destroy();
  return undefined;
}
