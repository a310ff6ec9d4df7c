/** Scripts for a worker, which make the adapter that is here pass for another. */

const adapterInfo = (values: object): string =>
  Object.entries(values)
    .map(
      ([name, value]) =>
        `Object.defineProperty(GPUAdapterInfo.prototype, '${name}', { value: ${JSON.stringify(value)} });`,
    )
    .join('');

/** A software adapter then passes for one that `'auto'` would try. */
export const AS_HARDWARE: string = adapterInfo({ isFallbackAdapter: false, architecture: '', description: '' });

/** While the clock stands still, the CPU cannot win the timing, and `'auto'` keeps the GPU. */
export const AS_FAST_HARDWARE = `${AS_HARDWARE} performance.now = () => 0;`;

/** llama.cpp rounds activations to bytes on this maker's GPUs, as on AMD's and Intel's. */
export const AS_NVIDIA: string = adapterInfo({ vendor: 'nvidia' });

/** As in Safari. */
export const WITHOUT_SUBGROUPS = `{ const { has } = GPUSupportedFeatures.prototype;
  GPUSupportedFeatures.prototype.has = function (name) { return name !== 'subgroups' && has.call(this, name); }; }`;

/** Runs `code` on `values`, the floats of each read-back, before llama.cpp gets them. */
export const onReadBack = (code: string): string => `{ const { getMappedRange } = GPUBuffer.prototype;
  GPUBuffer.prototype.getMappedRange = function (...range) {
    const bytes = getMappedRange.apply(this, range);
    const values = new Float32Array(bytes);
    if (this.usage & GPUBufferUsage.MAP_READ) { ${code} }
    return bytes;
  }; }`;
