import { createSHA256 } from 'hash-wasm';
import { ToolmaskError } from '../../errors.js';
import { readBytes, readGguf } from '../gguf/read-gguf.js';
import type { ReportProgress } from '../progress.js';
import { bytesIn } from '../sizes.js';
import { SHA256_HEX } from '../sources/list-repo.js';

const HASH_CHUNK_BYTES = 4 * 2 ** 20;

/** A file to check. */
export interface FileToVerify {
  readonly file: Blob;
  /** What errors call it. */
  readonly name: string;
  /** The SHA-256 that it must have. */
  readonly expected?: string;
  /** The SHA-256 that it has, if that is known already. */
  readonly actual?: string;
}

/** The `sha256` option as a list in lower case, with one hash for each file. */
export function parseHashes(option: string | readonly string[] | undefined): string[] | undefined {
  if (option === undefined) return undefined;
  const hashes = [option].flat().map((hash) =>
    String(hash)
      .trim()
      .toLowerCase()
      .replace(/^sha256:/, ''),
  );
  if (hashes.length > 0 && hashes.every((hash) => SHA256_HEX.test(hash))) return hashes;
  throw new ToolmaskError('invalid-option', '`sha256` must be 64 hexadecimal digits, as sha256sum prints them.');
}

export function checkHashCount(hashes: readonly string[] | undefined, fileCount: number): void {
  if (!hashes || hashes.length === fileCount) return;
  const message = `The model has ${fileCount} file(s), but \`sha256\` has ${hashes.length}. Give one hash for each, in order.`;
  throw new ToolmaskError('invalid-option', message);
}

/** Checks that the files are one whole GGUF model, and have the hashes expected of them. */
export async function verify(
  candidates: readonly FileToVerify[],
  signal: AbortSignal,
  report: ReportProgress,
): Promise<void> {
  const total = bytesIn(candidates.map(({ file }) => file));
  let done = 0;
  const advance = (bytes: number) => report({ phase: 'verify', loaded: done + bytes, total });
  advance(0);

  for (const [index, candidate] of candidates.entries()) {
    const { file, name, expected } = candidate;
    const metadata = await readGguf(file, name);
    checkPlace(name, Number(metadata['split.no'] ?? 0), Number(metadata['split.count'] || 1), index, candidates.length);
    if (expected) checkHash(name, candidate.actual ?? (await hashFile(candidate, signal, advance)), expected);
    done += file.size;
    advance(0);
  }
}

export function checkHash(name: string, actual: string, expected: string): void {
  if (actual === expected) return;
  const advice = 'The file is damaged or has been replaced: load it again, or check the expected hash.';
  throw new ToolmaskError('hash-mismatch', `${name} has the SHA-256 hash ${actual}, not ${expected}. ${advice}`);
}

function checkPlace(name: string, number: number, count: number, index: number, fileCount: number): void {
  if (number === index && count === fileCount) return;
  const advice =
    'Load a split model by URL or hub id, with its parts named as llama-gguf-split names them, or merge it.';
  const problem = `is part ${number + 1} of ${count} of a model, but was loaded as part ${index + 1} of ${fileCount}`;
  throw new ToolmaskError('not-gguf', `${name} ${problem}. ${advice}`);
}

async function hashFile(
  { file, name }: FileToVerify,
  signal: AbortSignal,
  advance: (bytes: number) => void,
): Promise<string> {
  const hash = await createSHA256();
  for (let at = 0; at < file.size; at += HASH_CHUNK_BYTES) {
    signal.throwIfAborted();
    advance(at);
    hash.update(await readBytes(file, name, at, at + HASH_CHUNK_BYTES));
  }
  return hash.digest();
}
