/** WebGPU's default, and the most that a device may ask of a binding's offset. */
export const BINDING_ALIGNMENT = 256;
/** Every address in a buffer then has 32 bits, though llama.cpp does not start them at zero. */
const MOST_BUFFER_BYTES = 2 ** 32 - 2 ** 16;

/**
 * The limits that llama.cpp is shown. Its compat build keeps only 32 bits of a size, and if those are zero, it gives every
 * tensor a buffer of its own. It also packs tensors as tightly as a device allows, which may be too tightly for vectors.
 */
export function limitsToShow(limits: GPUSupportedLimits): GPUSupportedLimits {
  const changed: Record<PropertyKey, number> = {
    maxBufferSize: Math.min(limits.maxBufferSize, MOST_BUFFER_BYTES),
    maxStorageBufferBindingSize: Math.min(limits.maxStorageBufferBindingSize, MOST_BUFFER_BYTES),
    minStorageBufferOffsetAlignment: BINDING_ALIGNMENT,
  };
  return new Proxy(limits, { get: (_, name) => changed[name] ?? Reflect.get(limits, name) });
}
