import type { ShaderEdit } from './shader-edits.js';
import { mismatch } from './wasm-module.js';

/** A copy of a wasm file with its shaders changed. Code points into the data, so each string keeps its place and length. */
export function editShaders(original: Uint8Array, edits: readonly ShaderEdit[]): Uint8Array {
  const wasm = Buffer.from(original);
  for (const { within, replace } of edits) {
    const strings = stringsWith(wasm, within);
    if (strings.length === 0) throw mismatch(`a shader with "${within}"`);
    for (const string of strings) {
      let text = string.toString('latin1');
      for (const [from, to] of replace) {
        const edited = text.replaceAll(from, to);
        if (edited === text) throw mismatch(`"${from}" in the shader with "${within}"`);
        text = edited;
      }
      string.write(fitted(text, string.length), 'latin1');
    }
  }
  return wasm;
}

/** Views of the C strings that hold this text. */
function stringsWith(wasm: Buffer, text: string): Buffer[] {
  const strings: Buffer[] = [];
  for (let at = wasm.indexOf(text); at >= 0; ) {
    const end = wasm.indexOf(0, at);
    strings.push(wasm.subarray(wasm.lastIndexOf(0, at) + 1, end));
    at = wasm.indexOf(text, end);
  }
  return strings;
}

/** Gives a text this length, by taking from or adding to the indentation of its first lines. */
function fitted(text: string, length: number): string {
  let excess = text.length - length;
  const result = text.replace(/(?<=\n) +/g, (indentation) => {
    const taken = Math.min(excess, indentation.length);
    excess -= taken;
    return ' '.repeat(indentation.length - taken);
  });
  if (excess !== 0) throw mismatch('room for the changes to a shader');
  return result;
}
