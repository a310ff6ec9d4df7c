/** The mask works on bytes. Here they are strings with one byte to a character, which can be searched and cut anywhere. */
import { tokenBytes, type Vocabulary } from '../../src/mask/vocabulary/vocabulary.js';

export { bytesOf } from '../../src/automaton/compile/assembler.js';

export type Bytes = string;

export function spellingOf(vocabulary: Vocabulary, token: number): Bytes {
  return String.fromCharCode(...tokenBytes(vocabulary, token));
}

export function toArray(bytes: Bytes): Uint8Array {
  return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
}

/** A character that is cut off at the end is left out. */
export function textOf(bytes: Bytes | Uint8Array): string {
  const array = typeof bytes === 'string' ? toArray(bytes) : bytes;
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(array, { stream: true });
}
