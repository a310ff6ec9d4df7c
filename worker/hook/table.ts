import { glue, type WasmFunction } from './glue.js';

const I32 = 0x7f;
const I64 = 0x7e;
const OP = { end: 0x0b, call: 0x10, localGet: 0x20, i32Const: 0x41, shiftRight: 0x76, narrow: 0xa7 } as const;

/**
 * Puts a JavaScript function in a slot of the wasm function table, and returns the function that was there.
 *
 * A table takes only wasm functions, so a tiny module goes in between. It turns each pointer into the index of a
 * 32-bit word. That is always a small integer to JavaScript, where a 64-bit or a high address would be allocated.
 */
export function takeSlot(
  slot: number,
  parameters: readonly ('pointer' | 'int')[],
  replacement: (...values: number[]) => void,
): WasmFunction {
  const isWide = glue.layout.pointerSize === 8;
  const toWord = [...(isWide ? [OP.narrow] : []), OP.i32Const, 2, OP.shiftRight];
  const signature = (types: number[]): number[] => [0x60, ...sized(types), 0];
  const inner = signature(parameters.map(() => I32));
  const outer = signature(parameters.map((kind) => (kind === 'pointer' && isWide ? I64 : I32)));
  const forward = parameters.flatMap((kind, index) => [OP.localGet, index, ...(kind === 'pointer' ? toWord : [])]);
  const f = sized(['f'.charCodeAt(0)]);
  const sections = [
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    [1, ...sized([2, ...inner, ...outer])], // two types
    [2, ...sized([1, ...f, ...f, 0, 0])], // import f.f, of the inner type
    [3, ...sized([1, 1])], // one function, of the outer type
    [7, ...sized([1, ...f, 0, 1])], // exported as f
    [10, ...sized([1, ...sized([0, ...forward, OP.call, 0, OP.end])])],
  ];
  const shim = new WebAssembly.Module(new Uint8Array(sections.flat()));
  const { exports } = new WebAssembly.Instance(shim, { f: { f: replacement } });

  const original = glue.table().get(glue.wide(slot));
  glue.table().set(glue.wide(slot), exports.f as WasmFunction);
  return original;
}

function sized(bytes: number[]): number[] {
  return [bytes.length, ...bytes];
}
