/** Scripts for a worker, which make the adapter that is here pass for another. */
import { countCalls } from '../../bench/gpu/count-calls.js';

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

/** A binding's limit is then as tight for a tiny model as WebGPU's default is for a real one. */
export const withBindingsOf = (bytes: number): string =>
  `Object.defineProperty(GPUSupportedLimits.prototype, 'maxStorageBufferBindingSize', { value: ${bytes} });`;

/** The adapter claims a limit, and still gives a device when asked for it. */
export const claiming = (limit: string, value: number): string => `{ const { requestDevice } = GPUAdapter.prototype;
  Object.defineProperty(GPUSupportedLimits.prototype, '${limit}', { value: ${value} });
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    delete descriptor.requiredLimits?.${limit};
    return requestDevice.call(this, descriptor);
  }; }`;

/** Runs `code` on `values`, the floats of each read-back, before llama.cpp gets them. */
export const onReadBack = (code: string): string => `{ const { getMappedRange } = GPUBuffer.prototype;
  GPUBuffer.prototype.getMappedRange = function (...range) {
    const bytes = getMappedRange.apply(this, range);
    const values = new Float32Array(bytes);
    if (this.usage & GPUBufferUsage.MAP_READ) { ${code} }
    return bytes;
  }; }`;

/** Whatever the GPU has computed, what is read back from it is noise. */
export const NOISY_GPU: string = onReadBack('values.forEach((_, i) => (values[i] = 4 * Math.sin(i * i)));');

/** Answers `askWorker` with its counts, its pipelines' labels, its devices' features and its last read-back's length. */
export const REPORTING = `const { counts } = (${countCalls})();
  const seen = { labels: [], features: [], readBack: 0 };
  for (const [prototype, method, note] of [
    [GPUDevice.prototype, 'createComputePipeline', ({ label }) => seen.labels.push(label)],
    [GPUAdapter.prototype, 'requestDevice', ({ requiredFeatures }) => seen.features.push(...requiredFeatures)],
  ]) {
    const original = prototype[method];
    prototype[method] = function (descriptor) { note(descriptor); return original.call(this, descriptor); };
  }
  ${onReadBack('seen.readBack = values.length;')}
  self.reports = new BroadcastChannel('gpu');
  self.reports.onmessage = () => self.reports.postMessage({ ...counts, ...seen });`;
