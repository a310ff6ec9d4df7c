/** What the host asks of WebGPU. */
export interface Counts {
  dispatches: number;
  'bind groups': number;
  writes: number;
  waits: number;
  shaders: number;
}

/** Counts this thread's calls from now on, until `stop`. It uses nothing from outside, so that a test can send its source. */
export function countCalls(): { counts: Counts; stop(): void } {
  const counts: Counts = { dispatches: 0, 'bind groups': 0, writes: 0, waits: 0, shaders: 0 };
  const watched: [keyof Counts, object, string][] = [
    ['dispatches', GPUComputePassEncoder.prototype, 'dispatchWorkgroups'],
    ['bind groups', GPUDevice.prototype, 'createBindGroup'],
    ['writes', GPUQueue.prototype, 'writeBuffer'],
    ['waits', GPUQueue.prototype, 'onSubmittedWorkDone'],
    ['waits', GPUBuffer.prototype, 'mapAsync'],
    ['shaders', GPUDevice.prototype, 'createComputePipeline'],
  ];
  const originals = watched.map(([kind, prototype, method]) => {
    const original = Reflect.get(prototype, method);
    Reflect.set(prototype, method, function (this: object, ...values: unknown[]) {
      counts[kind]++;
      return original.apply(this, values);
    });
    return () => Reflect.set(prototype, method, original);
  });
  return {
    counts,
    stop() {
      for (const restore of originals) restore();
    },
  };
}
