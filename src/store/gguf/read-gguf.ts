/**
 * Reads the header of a GGUF file. After the magic word and a version, a header has the number of tensors, the metadata
 * as key-value pairs, and each tensor's name, shape, type and offset. The tensors' bytes follow it. So the header says
 * how long the file must be, which is how a truncated one is noticed.
 *
 * @huggingface/gguf is not used here: it takes seconds on a large vocabulary, drops a token's leading U+FEFF, and does
 * not notice a truncated file. The tests use it as an oracle.
 */
import { messageOf, ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { GgufCursor, type GgufValue, Malformed, OutOfBytes } from './cursor.js';
import { tensorSize } from './tensor-size.js';

/** A GGUF file's key-value pairs. Integers of every width are numbers. */
export type GgufMetadata = Readonly<Record<string, GgufValue | undefined>>;

const MAGIC = 'GGUF';
const VERSIONS = [2, 3];
const DEFAULT_ALIGNMENT = 32;
const MAX_DIMENSIONS = 4;
/** This is enough for the header of a model with 150,000 tokens. */
const FIRST_READ_BYTES = 8 * 2 ** 20;

export interface GgufTensor {
  readonly name: string;
  /** The number of its ggml type. */
  readonly type: number;
  readonly weights: number;
  /** Where its bytes begin in the file. */
  readonly start: number;
}

interface Header {
  readonly metadata: GgufMetadata;
  readonly tensors: readonly GgufTensor[];
}

const headers = new WeakMap<Blob, Header>();

/**
 * Reads a file's metadata, once for each Blob, and checks that the file holds every tensor that it declares.
 * `name` is what errors call the file.
 */
export async function readGguf(file: Blob, name = nameOf(file)): Promise<GgufMetadata> {
  return (await headerOf(file, name)).metadata;
}

/** The tensors that one file holds, in the order of its header. */
export async function readTensors(file: Blob): Promise<readonly GgufTensor[]> {
  return (await headerOf(file, nameOf(file))).tensors;
}

async function headerOf(file: Blob, name: string): Promise<Header> {
  let header = headers.get(file);
  try {
    header ??= await readHeader(file, name);
  } catch (error) {
    if (error instanceof Malformed) throw notGguf(name, error.message);
    throw error;
  }
  headers.set(file, header);
  return header;
}

export function nameOf(file: Blob): string {
  return file instanceof File ? file.name : 'The Blob';
}

/** Throws unless `start`, any number of bytes from the beginning of a file, could begin a GGUF file. */
export function checkMagic(start: Uint8Array, name: string): void {
  const text = new TextDecoder().decode(start.subarray(0, 64));
  if (MAGIC.startsWith(String.fromCharCode(...start.subarray(0, MAGIC.length)))) return;
  if (text.trimStart().startsWith('<')) throw notGguf(name, 'it is an HTML page');
  if (text.startsWith('version https://git-lfs')) throw notGguf(name, 'it is a Git LFS pointer to the real file');
  throw notGguf(name, `it does not start with "${MAGIC}"`);
}

export async function readBytes(file: Blob, name: string, start: number, end: number): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.slice(start, end).arrayBuffer());
  } catch (cause) {
    const advice = 'If the file was moved or changed, open it again.';
    throw new ToolmaskError('storage-failed', `${name} cannot be read: ${messageOf(cause)} ${advice}`, { cause });
  }
}

async function readHeader(file: Blob, name: string): Promise<Header> {
  if (file.size === 0) throw new Malformed('it is empty');
  // Nothing states the header's length, so read more until it fits.
  for (let length = FIRST_READ_BYTES; ; length *= 2) {
    const bytes = await readBytes(file, name, 0, length);
    checkMagic(bytes, name);
    try {
      return parseHeader(new GgufCursor(bytes.buffer, MAGIC.length), file.size);
    } catch (error) {
      if (!(error instanceof OutOfBytes)) throw error;
      if (error.end > LIMITS.ggufHeader) throw new Malformed(`its header claims over ${LIMITS.ggufHeader} bytes`);
      if (error.end > file.size) throw new Malformed(`it is truncated inside its header, at ${file.size} bytes`);
    }
  }
}

function parseHeader(cursor: GgufCursor, fileSize: number): Header {
  const version = cursor.uint32();
  if (!VERSIONS.includes(version)) {
    throw new Malformed(`it has version ${version}, and only little-endian versions ${VERSIONS.join(' and ')} load`);
  }
  const tensorCount = cursor.uint64();
  const metadata = parseMetadata(cursor);

  const tensors: GgufTensor[] = [];
  let dataSize = 0;
  for (let i = 0; i < tensorCount; i++) {
    const tensor = parseTensor(cursor);
    tensors.push(tensor);
    dataSize = Math.max(dataSize, tensor.start + tensorSize(tensor.type, tensor.weights));
  }

  const alignment = metadata['general.alignment'] ?? DEFAULT_ALIGNMENT;
  if (typeof alignment !== 'number' || !(alignment >= 1)) throw new Malformed('its alignment is not a positive number');
  const dataStart = Math.ceil(cursor.offset / alignment) * alignment;
  const fullSize = dataStart + dataSize;
  // The first part of a split model may have no tensors, and then no padding either.
  if (tensorCount > 0 && fileSize < fullSize) {
    throw new Malformed(`it is truncated, with ${fileSize} of its ${fullSize} bytes`);
  }
  return { metadata, tensors: tensors.map((tensor) => ({ ...tensor, start: dataStart + tensor.start })) };
}

function parseMetadata(cursor: GgufCursor): GgufMetadata {
  const metadata: GgufMetadata = Object.create(null);
  for (let remaining = cursor.uint64(); remaining > 0; remaining--) {
    const key = cursor.string();
    if (key in metadata) throw new Malformed('its header repeats a key');
    Object.defineProperty(metadata, key, { enumerable: true, get: cursor.value() });
  }
  return metadata;
}

/** Reads one tensor's description, whose `start` still counts from the data section. */
function parseTensor(cursor: GgufCursor): GgufTensor {
  const name = cursor.string();
  const dimensions = cursor.uint32();
  if (dimensions < 1 || dimensions > MAX_DIMENSIONS) throw new Malformed(`a tensor has ${dimensions} dimensions`);
  let weights = 1;
  for (let i = 0; i < dimensions; i++) weights *= cursor.uint64();
  return { name, weights, type: cursor.uint32(), start: cursor.uint64() };
}

function notGguf(name: string, reason: string): ToolmaskError {
  return new ToolmaskError('not-gguf', `${name} is not a valid GGUF model: ${reason}. Load a complete .gguf file.`);
}
