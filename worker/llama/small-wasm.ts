/** Pieces for the few bytes of wasm by which a function table can call JavaScript. */

const I64 = 0x7e;
export const I32 = 0x7f;

export const sized = (...bytes: number[]): number[] => [bytes.length, ...bytes];
export const nameOf = (text: string): number[] => sized(...new TextEncoder().encode(text));
/** An import of a function from `js`, of the module's first type. */
export const imported = (name: string): number[] => [...nameOf('js'), ...nameOf(name), 0, 0];

/** A function's type, from its signature as `abi.ts` spells it. */
export function typeOf(signature: string, pointerSize: number): number[] {
  const valueType = (letter: string): number => (letter === 'p' && pointerSize === 8 ? I64 : I32);
  return [0x60, ...signature.split(':').flatMap((letters) => sized(...Array.from(letters, valueType)))];
}

export function moduleOf(...sections: number[][]): WebAssembly.Module {
  return new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections.flat()));
}
