import { messageOf, ToolmaskError } from '../../src/errors.js';
import type { LoadRequest } from '../protocol.js';

export type Device = { readonly kind: 'webgpu' } | { readonly kind: 'cpu'; readonly reason: string };

/** With no preference, a laptop gives its integrated GPU. */
export const ADAPTER_OPTIONS: GPURequestAdapterOptions = { powerPreference: 'high-performance' };

const SOFTWARE_RENDERER = /swiftshader|llvmpipe|lavapipe|basic render/i;

export async function chooseDevice(wanted: LoadRequest['device']): Promise<Device> {
  if (wanted === 'cpu') return { kind: 'cpu', reason: "The `device` option is 'cpu'." };
  const obstacle = await webGpuObstacle(wanted === 'webgpu').catch(
    (error) => `WebGPU gave no device: ${messageOf(error)}`,
  );
  return obstacle ? fallBack(wanted, obstacle) : { kind: 'webgpu' };
}

/** The CPU, unless the app asked for WebGPU alone. */
export function fallBack(wanted: LoadRequest['device'], reason: string): Device {
  if (wanted !== 'webgpu') return { kind: 'cpu', reason };
  throw new ToolmaskError('webgpu-unavailable', `${reason} Use \`device: 'auto'\` to fall back to the CPU.`);
}

/** What tells one GPU from another. */
export async function describeAdapter(): Promise<string> {
  const info = (await navigator.gpu.requestAdapter(ADAPTER_OPTIONS))?.info;
  return [info?.vendor, info?.architecture, info?.device, info?.description].join();
}

async function webGpuObstacle(evenIfSlow: boolean): Promise<string | undefined> {
  if (!navigator.gpu) return 'Workers have no WebGPU here. In Node, it takes the `webgpu` package.';
  const adapter = await navigator.gpu.requestAdapter(ADAPTER_OPTIONS);
  if (!adapter) return 'WebGPU found no adapter.';
  if (!adapter.features.has('shader-f16')) return 'The WebGPU adapter lacks the shader-f16 feature.';
  const slowness = evenIfSlow ? undefined : whySlow(adapter);
  if (slowness) return `${slowness} \`device: 'webgpu'\` takes it all the same.`;
  (await adapter.requestDevice({ requiredFeatures: ['shader-f16'] })).destroy();
  return undefined;
}

export function isSoftware(adapter: GPUAdapter): boolean {
  const { info } = adapter;
  // Older browsers have the flag on the adapter itself, and not every software driver sets it.
  const isFallback = info?.isFallbackAdapter ?? Reflect.get(adapter, 'isFallbackAdapter');
  return isFallback || SOFTWARE_RENDERER.test(`${info?.architecture} ${info?.device} ${info?.description}`);
}

function whySlow(adapter: GPUAdapter): string | undefined {
  if (isSoftware(adapter)) return 'The WebGPU adapter is a software one, which is slower than the CPU.';
  if (navigator.userAgent.includes('Firefox/')) return "llama.cpp is slower on Firefox's WebGPU than on the CPU.";
  return undefined;
}
