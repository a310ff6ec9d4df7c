import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BUILDS, readPackageFile } from './plugin.js';
import { vectoriseQ8Dot } from './q8-kernel.js';
import { join, leb, SECTION, writeSections } from './wasm-binary.js';
import { I32, WasmModule } from './wasm-module.js';

const PARAMETERS = new Array(8).fill(I32);
const EXPORT_SECTION = 7;
const [RESULT, X, Y] = [0, 16, 4096];

// Node 20 has no 64-bit memory. The default build's kernel is compared in the browser.
test('the vectorised dot product gives the bits of the portable one', async () => {
  const wasm = await readPackageFile(BUILDS.compat.wasm);
  const module = new WasmModule(wasm);
  const index = module.find('ggml_vec_dot_q8_0_q8_0', PARAMETERS);
  const memory = new WebAssembly.Memory({ initial: 64 });
  // Wherever the table of scales lies, it holds arbitrary numbers.
  new Float32Array(memory.buffer).forEach((_, at, floats) => {
    floats[at] = Math.sin(at) * 2 ** (at % 9);
  });
  const instantiate = (body) => {
    const sections = [
      { id: SECTION.type, body: [1, 0x60, PARAMETERS.length, ...PARAMETERS, 0] },
      { id: SECTION.import, body: [1, 1, 0x6d, 1, 0x6d, 2, 0, 1] },
      { id: SECTION.function, body: [1, 0] },
      { id: EXPORT_SECTION, body: [1, 1, 0x66, 0, 0] },
      { id: SECTION.code, body: join([[1], leb(body.length), body]) },
    ];
    const { f } = new WebAssembly.Instance(new WebAssembly.Module(writeSections(wasm, sections)), { m: { m: memory } })
      .exports;
    return (values) => {
      new Float32Array(memory.buffer)[RESULT] = Number.NaN;
      f(values, RESULT, 0, X, 0, Y, 0, 1);
      return new Float32Array(memory.buffer)[RESULT];
    };
  };
  const before = module.bodies[index];
  await vectoriseQ8Dot(module);
  expect(module.bodies[index].length).toBeLessThan(before.length);
  const [portable, vectorised] = [before, module.bodies[index]].map(instantiate);

  const row = fc.int8Array({ minLength: 34 * 20, maxLength: 34 * 20 });
  const extreme = fc.constantFrom(-128, 127).map((value) => new Int8Array(34 * 20).fill(value));
  fc.assert(
    fc.property(fc.oneof(row, extreme), fc.oneof(row, extreme), fc.nat(20), (x, y, blocks) => {
      new Int8Array(memory.buffer).set(x, X);
      new Int8Array(memory.buffer).set(y, Y);
      expect(portable(32 * blocks)).not.toBeNaN();
      expect(vectorised(32 * blocks)).toBe(portable(32 * blocks));
    }),
    { seed: 1, numRuns: 200 },
  );
});
