import { createSHA256 } from 'hash-wasm';
import type { Network } from '../http/request.js';
import type { ReportProgress } from '../progress.js';
import { bytesIn, checkSizes, type SizeLimit, totalSize } from '../sizes.js';
import type { RemoteFile } from '../sources/list-repo.js';
import { findSize, resolveSource } from '../sources/resolve-source.js';
import type { Source } from '../sources/source.js';
import type { PartialFile } from './partial-file.js';
import { transfer } from './transfer.js';
import { checkHash, checkHashCount, type FileToVerify, verify } from './verify.js';

/** All that one load of a model works with. */
export interface LoadJob extends Network {
  readonly source: Source;
  /** The SHA-256 hashes that the app expects, one for each file. */
  readonly hashes: readonly string[] | undefined;
  readonly maxSize: SizeLimit;
  readonly report: ReportProgress;
}

/** The model's files, each with the hash that the caller or the hub gives it. */
export async function findFiles(job: LoadJob): Promise<RemoteFile[]> {
  const remotes = await resolveSource(job.source, job);
  checkHashCount(job.hashes, remotes.length);
  checkSizes(
    remotes.map(({ size }) => size),
    job.maxSize,
  );
  return remotes.map((remote, index) => {
    const sha256 = job.hashes?.[index] ?? remote.sha256;
    if (sha256 && remote.sha256) checkHash(remote.url, remote.sha256, sha256);
    return { ...remote, sha256 };
  });
}

/** Completes and checks the parts, and returns their bytes. */
export async function download(parts: readonly PartialFile[], job: LoadJob): Promise<Blob[]> {
  // The progress of a split model needs its total from the start, so the later parts' sizes are asked for now.
  const sizes =
    parts.length > 1 ? await Promise.all(parts.map(({ remote }) => findSize(remote, job).catch(() => undefined))) : [];
  checkSizes(sizes, job.maxSize);
  const onChunk = () => {
    const announced = parts.map((part, i) => part.remote.size ?? part.version.size ?? sizes[i]);
    // Some sizes come only with a file's own answer, and some never do.
    checkSizes(
      parts.map((part, i) => Math.max(part.size, announced[i] ?? 0)),
      job.maxSize,
    );
    const loaded = bytesIn(parts);
    const total = totalSize(announced) ?? 0;
    // More bytes come than were announced if the server compresses them and CORS hides that. The total is then unknown.
    job.report({ phase: 'download', loaded, total: loaded > total ? 0 : total });
  };

  const candidates: FileToVerify[] = [];
  for (const part of parts) candidates.push(await downloadPart(part, job, onChunk));
  job.report({ phase: 'download', loaded: bytesIn(parts), total: bytesIn(parts) });
  await verify(candidates, job.signal, job.report);
  return candidates.map(({ file }) => file);
}

async function downloadPart(part: PartialFile, job: LoadJob, onChunk: () => void): Promise<FileToVerify> {
  const { url, sha256 } = part.remote;
  // Hashing each chunk as it comes fills the time spent waiting for the next. It cannot cover an earlier load's bytes.
  const hash = sha256 ? await createSHA256() : undefined;
  let hashedFromStart = false;
  await transfer(part, job, (chunk, at) => {
    if (at === 0) {
      hash?.init();
      hashedFromStart = true;
    }
    if (hashedFromStart) hash?.update(chunk);
    onChunk();
  });
  return {
    file: await part.finish(),
    name: url,
    expected: sha256,
    actual: hashedFromStart ? hash?.digest() : undefined,
  };
}
