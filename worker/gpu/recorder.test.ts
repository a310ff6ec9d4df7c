import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { LIMITS } from './bind-groups.js';
import { MAX_RECORDINGS, PART_LENGTH, Recorder } from './recorder.js';

beforeAll(() => {
  vi.stubGlobal('GPUBufferUsage', { UNIFORM: 64 });
  vi.stubGlobal('GPUShaderStage', {});
});

/** A recorder on a device that notes what each dispatch would read once it is submitted. */
function setUp() {
  const ran = [];
  const made = { groups: 0, submissions: 0 };
  const device = {
    limits: { maxStorageBufferBindingSize: 2 ** 27 },
    createBuffer: ({ size }) => ({ __proto__: { destroy() {} }, size, words: new Map() }),
    createBindGroupLayout() {},
    createPipelineLayout() {},
    createShaderModule: ({ code }) => code,
    createComputePipeline: ({ compute }) => compute.module,
    createBindGroup: ({ entries }) => ++made.groups && entries.map(({ resource }) => resource),
    createCommandEncoder() {
      const commands = [];
      const state = {};
      const pass = {
        setPipeline: (code) => Object.assign(state, { code }),
        setBindGroup: (_, ranges, [slot]) => Object.assign(state, { ranges, slot }),
        dispatchWorkgroups: () => commands.push({ ...state }),
        end() {},
      };
      return { beginComputePass: () => pass, finish: () => commands };
    },
    queue: {
      writeBuffer(buffer, start, words) {
        for (let at = 0; at < words.length; at += 64) buffer.words.set(start + 4 * at, words[at]);
      },
      async onSubmittedWorkDone() {},
      submit([commands]) {
        made.submissions++;
        for (const { code, ranges, slot } of commands) {
          const [first, second, parameters] = ranges;
          expect(first.offset + first.size).toBeLessThanOrEqual(second.offset);
          ran.push({ code, offset: first.offset, parameter: parameters.buffer.words.get(slot) });
        }
      },
    },
  };
  const recorder = new Recorder(device);
  const standIn = recorder.standIn();
  const buffer = standIn.createBuffer({ size: 2 ** 26 });

  /** Runs a graph as llama.cpp does, and gives whether llama.cpp had to encode it. */
  function run(graph) {
    let wasEncoded = false;
    ran.length = 0;
    recorder.run(JSON.stringify(graph), () => {
      wasEncoded = true;
      for (const { code, offset, parameter } of graph) {
        const encoder = standIn.createCommandEncoder();
        const pass = encoder.beginComputePass();
        const entries = [offset, offset + 256, 0].map((offset) => ({ resource: { buffer, offset, size: 256 } }));
        const group = standIn.createBindGroup({ entries });
        standIn.queue.writeBuffer({ usage: 64 }, 0, new Uint8Array(Uint32Array.of(parameter).buffer));
        pass.setPipeline(standIn.createComputePipeline({ compute: { module: standIn.createShaderModule({ code }) } }));
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1, 1, 1);
        standIn.queue.submit([encoder.finish()]);
      }
    });
    expect(ran).toEqual(graph);
    return wasEncoded;
  }
  return { run, buffer, made, recorder };
}

const graphOf = (length, change) =>
  Array.from({ length }, (_, index) => ({ code: 'add', offset: 0, parameter: 0, ...change(index) }));

test('every graph runs with its own shaders, operands and parameters, whatever ran before', () => {
  const dispatch = fc.record({
    code: fc.constantFrom('add', 'rope'),
    offset: fc.constantFrom(0, 256, 1024),
    parameter: fc.nat(5),
  });
  fc.assert(
    fc.property(fc.array(fc.array(dispatch, { minLength: 1, maxLength: 4 })), (graphs) => {
      const { run, made } = setUp();
      for (const graph of graphs) run(graph);
      expect(graphs.filter(run)).toEqual([]);
      expect(made.groups).toBeLessThanOrEqual(3);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each([
  ['graphs', () => Array.from({ length: MAX_RECORDINGS }, (_, nth) => graphOf(1, () => ({ parameter: nth + 1 })))],
  ['parameters', () => [graphOf(LIMITS.slots + 1, (index) => ({ parameter: index }))]],
  ['bind groups', () => [graphOf(LIMITS.groups + 1, (index) => ({ offset: 256 * index }))]],
])('past the limit on %s, old graphs are forgotten, and all still run rightly', (_, others) => {
  const { run } = setUp();
  const first = graphOf(1, () => ({}));
  run(first);
  const last = others().filter(run).at(-1);
  expect([run(last), run(first)]).toEqual([false, true]);
});

test('a graph is forgotten with its buffer', () => {
  const { run, buffer } = setUp();
  const graph = graphOf(1, () => ({}));
  run(graph);
  buffer.destroy();
  expect(run(graph)).toBe(true);
});

test.each([
  [10, 2],
  [1000, 5],
])('a graph of five parts that took %i ms is then submitted in %i', async (milliseconds, parts) => {
  const { run, made, recorder } = setUp();
  const graph = graphOf(5 * PART_LENGTH, (parameter) => ({ parameter }));
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  run(graph);
  now.mockReturnValue(milliseconds);
  await recorder.finish();
  now.mockRestore();
  run(graph);
  expect(made.submissions).toBe(5 + parts);
});
