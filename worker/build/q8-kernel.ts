import loadWabt from 'wabt';
import { Reader, readSections, SECTION } from './wasm-binary.js';
import { I32, only, type WasmModule } from './wasm-module.js';

/** A Q8_0 block is a half-precision scale, then 32 signed bytes. */
const SCALE_BYTES = 2;
const BLOCK_VALUES = 32;
const OP = { f32Load: 0x2a, i32ShiftLeft: 0x74, i64ShiftLeft: 0x86 } as const;

/**
 * On a CPU, nearly all of a Q8_0 model's time goes to one dot product, which wllama compiles from ggml's portable C.
 * This puts wasm's own dot instruction in its place. A block's sum is an exact integer, and the floats are combined in
 * the same order, so every result has the same bits as before.
 */
export async function vectoriseQ8Dot(module: WasmModule): Promise<void> {
  const { pointer, wide, bodies } = module;
  const index = module.find('ggml_vec_dot_q8_0_q8_0', [I32, ...new Array(6).fill(pointer), I32]);
  const text = kernelText(wide ? 'i64' : 'i32', findHalfTable(bodies[index], wide));
  const { buffer } = (await loadWabt()).parseWat('q8-kernel', text, { simd: true, memory64: true }).toBinary({});
  const code = new Reader(
    only(
      readSections(buffer).filter(({ id }) => id === SECTION.code),
      'code section',
    ).body,
  );
  [bodies[index]] = code.list(() => code.sized());
}

/** ggml widens a half by looking it up. The table's address is the offset of the loads that follow a shift. */
function findHalfTable(body: Uint8Array, wide: boolean): number {
  const addresses = new Set<number>();
  for (let at = 0; at < body.length; at++) {
    if (body[at] !== (wide ? OP.i64ShiftLeft : OP.i32ShiftLeft) || body[at + 1] !== OP.f32Load) continue;
    const load = new Reader(body.subarray(at + 2));
    load.number(); // the alignment
    addresses.add(load.number());
  }
  return only([...addresses], 'table of half-precision values');
}

function kernelText(pointer: 'i32' | 'i64', halfTable: number): string {
  const eight = (row: string, first: number): string =>
    `(v128.load8x8_s offset=${SCALE_BYTES + first} align=1 (local.get ${row}))`;
  const dot = (first: number): string => `(i32x4.dot_i16x8_s ${eight('$x', first)} ${eight('$y', first)})`;
  const addLanes = (order: string): string =>
    `(local.set $lanes (i32x4.add (local.get $lanes) (i8x16.shuffle ${order} (local.get $lanes) (local.get $lanes))))`;
  const scale = (row: string): string =>
    `(f32.load offset=${halfTable} (${pointer}.shl (${pointer}.load16_u (local.get ${row})) (${pointer}.const 2)))`;
  const advance = (row: string): string =>
    `(local.set ${row} (${pointer}.add (local.get ${row}) (${pointer}.const ${SCALE_BYTES + BLOCK_VALUES})))`;

  // The parameters without a name are strides and a row count, which the portable version ignores too.
  return `(module
    (memory ${pointer === 'i64' ? 'i64' : ''} 1)
    (func (param $values i32) (param $result ${pointer}) (param ${pointer})
          (param $x ${pointer}) (param ${pointer}) (param $y ${pointer}) (param ${pointer} i32)
      (local $sum f32) (local $lanes v128)
      (block $done
        (loop $block
          (br_if $done (i32.lt_s (local.get $values) (i32.const ${BLOCK_VALUES})))
          (local.set $lanes (i32x4.add (i32x4.add ${dot(0)} ${dot(8)}) (i32x4.add ${dot(16)} ${dot(24)})))
          ${addLanes('8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7')}
          ${addLanes('4 5 6 7 0 1 2 3 12 13 14 15 8 9 10 11')}
          (local.set $sum (f32.add (local.get $sum) (f32.mul
            (f32x4.extract_lane 0 (f32x4.convert_i32x4_s (local.get $lanes)))
            (f32.mul ${scale('$x')} ${scale('$y')}))))
          ${advance('$x')}
          ${advance('$y')}
          (local.set $values (i32.sub (local.get $values) (i32.const ${BLOCK_VALUES})))
          (br $block)))
      (f32.store (local.get $result) (local.get $sum))))`;
}
