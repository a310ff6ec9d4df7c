import { messageOf, ToolmaskError } from '../../src/errors.js';
import { checkBrowser, unsupportedBrowser } from '../../src/store/browser-support.js';
import type { SizeLimit } from '../../src/store/sizes.js';
import type { Device } from '../gpu/device.js';
import type { Build } from '../llama/abi.js';

const EMPTY_WASM = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
/** A module with one type, of a function that takes a 128-bit vector. */
const SIMD_WASM = Uint8Array.of(...EMPTY_WASM, 1, 5, 1, 0x60, 1, 0x7b, 0);
const MAX_THREADS = 8;
const GIB = 2 ** 30;

/** Fails, before any download, where the engine could not start. */
export async function checkEnvironment(): Promise<void> {
  checkBrowser();
  await WebAssembly.compile(EMPTY_WASM).catch((error) => {
    const advice = "Add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy.";
    throw new ToolmaskError('wasm-unavailable', `WebAssembly is blocked. ${advice} (${messageOf(error)})`);
  });
  if (!WebAssembly.validate(SIMD_WASM)) throw unsupportedBrowser('WebAssembly SIMD');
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

/** The wasm memory ends at 4 GiB, though a GPU holds weights outside it. The compat build's file offsets have 31 bits. */
export function sizeLimit(build: Build, device: Pick<Device, 'kind'>): SizeLimit {
  return { file: build === 'compat' ? 2 * GIB - 1 : Infinity, total: (device.kind === 'webgpu' ? 8 : 4) * GIB };
}
