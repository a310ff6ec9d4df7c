import { glue } from './glue.js';
import { fromPlaceholder, type TokenRange } from './protocol.js';
import { takeSlot } from './table.js';

/**
 * libc++ lays out a vector as three pointers: begin, end and end of storage. A long string is a pointer, a length and a
 * capacity whose top bit is set; a short one holds its bytes, and their count in its last byte.
 */
const POINTER = glue.layout.pointerSize;
const OBJECT_SIZE = 3 * POINTER;
const LONG_STRING = 0x80;
const TOKEN_SIZE = 4;

/**
 * Takes over `llama_vocab::impl::tokenize(result, this, text, add_special, parse_special)`, so that a placeholder
 * stands for the tokens that `expand` gives. Returns llama.cpp's own tokeniser, which works once it has been called.
 */
export function hookTokenizer(
  expand: (range: TokenRange, addSpecial: boolean) => readonly number[],
): (text: string, parseControl: boolean) => number[] {
  let vocab = 0;
  const original = takeSlot(
    glue.layout.slots.tokenize,
    ['pointer', 'pointer', 'pointer', 'int', 'int'],
    (resultWord, vocabWord, textWord, addSpecial, parseSpecial) => {
      vocab = vocabWord * 4;
      const range = fromPlaceholder(readString(textWord * 4));
      if (range) writeVector(resultWord * 4, expand(range, addSpecial !== 0));
      else original(glue.wide(resultWord * 4), glue.wide(vocab), glue.wide(textWord * 4), addSpecial, parseSpecial);
    },
  );

  return (text, parseControl) => {
    const bytes = new TextEncoder().encode(text);
    const result = allocate(2 * OBJECT_SIZE + bytes.length + 1);
    const string = result + OBJECT_SIZE;
    const data = string + OBJECT_SIZE;
    const memory = new Uint8Array(glue.buffer());
    memory.set(bytes, data);
    memory[data + bytes.length] = 0;
    writePointers(string, [data, bytes.length, bytes.length + 1]);
    memory[string + OBJECT_SIZE - 1] |= LONG_STRING;
    try {
      original(glue.wide(result), glue.wide(vocab), glue.wide(string), 0, Number(parseControl));
      return takeVector(result);
    } finally {
      glue.free(result);
    }
  };
}

function allocate(size: number): number {
  const address = glue.malloc(size);
  if (address === 0) throw new Error('The engine is out of memory.');
  return address;
}

/** Memory ends at 4 GiB, so a pointer's low word is all of it. */
function readPointer(address: number): number {
  return new DataView(glue.buffer()).getUint32(address, true);
}

function writePointers(address: number, values: readonly number[]): void {
  const words = values.flatMap((value) => (POINTER === 8 ? [value, 0] : [value]));
  new Uint32Array(glue.buffer(), address, words.length).set(words);
}

function readString(address: number): string {
  const memory = new Uint8Array(glue.buffer());
  const last = memory[address + OBJECT_SIZE - 1];
  const [start, length] = last & LONG_STRING ? [readPointer(address), readPointer(address + POINTER)] : [address, last];
  // A decoder does not take shared memory, hence the copy.
  return new TextDecoder().decode(memory.slice(start, start + length));
}

function takeVector(address: number): number[] {
  const begin = readPointer(address);
  const tokens = [...new Int32Array(glue.buffer(), begin, (readPointer(address + POINTER) - begin) / TOKEN_SIZE)];
  glue.free(begin);
  return tokens;
}

function writeVector(address: number, tokens: readonly number[]): void {
  const size = tokens.length * TOKEN_SIZE;
  const begin = size > 0 ? allocate(size) : 0;
  new Int32Array(glue.buffer(), begin, tokens.length).set(tokens);
  writePointers(address, [begin, begin + size, begin + size]);
}
