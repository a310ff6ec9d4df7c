/**
 * Downloads one file over a connection that may be cut, stall or lie. After a cut, it asks for the rest with a `Range`
 * header. That is safe only if the file on the server is still the same, so the bytes so far are kept only where a
 * hash, a strong ETag or a date would show a change. In any other case, and whenever the server's answer is not exactly
 * the rest of the same file, the download starts over.
 */
import { type ErrorCode, ToolmaskError } from '../../errors.js';
import { checkMagic } from '../gguf/read-gguf.js';
import {
  announcedLength,
  type Chunk,
  checkStatus,
  type HttpReply,
  interrupted,
  type Network,
  request,
  requestOnce,
} from '../http/request.js';
import { wait } from '../http/wait.js';
import type { PartialFile } from './partial-file.js';
import { canRevealChange, type FileVersion } from './partial-file.js';

/** The waits before each new attempt. They start over whenever an attempt gets further than all before it. */
const RETRY_WAITS_MS = [200, 800, 2000];
/** After these, another attempt may succeed. */
const PASSING_FAULTS: readonly ErrorCode[] = ['download-interrupted', 'network-unavailable', 'http-error'];
/**
 * While a fast server keeps ahead of the disk, every read resolves at once, and the worker gets to no other task: it
 * neither reports progress nor ends when it is told to. So it pauses this often.
 */
const LONGEST_STRETCH_MS = 100;

/** Hears of each chunk once it is written, and where in the file it lies. */
type OnChunk = (chunk: Uint8Array, at: number) => void;

/** Brings the rest of one file into its part, across cut and stalled connections. */
export async function transfer(part: PartialFile, network: Network, onChunk: OnChunk): Promise<void> {
  if (await isFinished(part, network)) return;
  let furthest = 0;
  let failures = 0;
  let emptyAnswers = 0;
  let cut: ToolmaskError | undefined;

  for (;;) {
    let reply: HttpReply | undefined;
    const sizeBefore = part.size;
    try {
      // Some ranges never yield a byte, such as those of a file that is stored compressed.
      const rest = emptyAnswers < RETRY_WAITS_MS.length ? await requestRest(part, network) : undefined;
      reply = rest ?? (await request(part.remote.url, network));
      checkStatus(reply, part.remote.url, network.hub);
      // The bytes so far are dropped only once the new answer has begun to deliver its own.
      const first = await reply.read();
      if (rest?.status !== 206) await part.restart(versionOf(reply));
      return await receive(part, reply, first, onChunk, network.signal);
    } catch (error) {
      if (!(error instanceof ToolmaskError && PASSING_FAULTS.includes(error.code))) throw error;
      const answered = error.code === 'download-interrupted';
      if (answered) cut = error;
      emptyAnswers = answered && part.size === sizeBefore ? emptyAnswers + 1 : 0;
      if (part.size > furthest) [furthest, failures] = [part.size, 0];
      // A load that never got going fails at once: the device is offline, or the URL is wrong.
      if (!cut || failures === RETRY_WAITS_MS.length) throw cut ?? error;
    } finally {
      reply?.close();
    }
    await wait(RETRY_WAITS_MS[failures++], network.signal);
  }
}

/** Whether an earlier load got the whole file, as of a split model's first parts, and it has not changed since. */
async function isFinished(part: PartialFile, network: Network): Promise<boolean> {
  if (part.size !== (part.remote.size ?? part.version.size) || !canResume(part)) return false;
  if (part.remote.sha256) return true;
  const reply = await request(part.remote.url, network, { method: 'HEAD' });
  return reply.status === 200 && isSameVersion(versionOf(reply), part.version);
}

/** Whether `url` still serves a file that is stored, which costs one byte. With no usable answer, it is taken to. */
export async function servesSameFile(url: string, stored: FileVersion, network: Network): Promise<boolean> {
  // A signature holds for one method only, so this cannot be a HEAD request.
  const size = (stored.size ?? 1) - 1;
  const reply = await requestOnce(url, network, { from: size }).catch(() => network.signal.throwIfAborted());
  reply?.close();
  if (!reply || (reply.status >= 400 && reply.status !== 416)) return true;
  if (!canRevealChange(stored)) return false;
  return reply.status === 206 ? continues({ size, version: stored }, reply) : isSameVersion(versionOf(reply), stored);
}

/** Whether a server sends the whole file when it is asked for a part. Its `Accept-Ranges` is mostly hidden by CORS. */
export async function ignoresRanges(url: string, network: Network): Promise<boolean> {
  const reply = await requestOnce(url, network, { from: 1 });
  reply.close();
  return reply.status === 200;
}

/** The bytes so far are kept only if a change of the file on the server would be noticed. */
function canResume({ size, remote, version }: PartialFile): boolean {
  return size > 0 && (remote.sha256 !== undefined || canRevealChange(version));
}

function isSameVersion(a: FileVersion, b: FileVersion): boolean {
  return a.etag === b.etag && a.lastModified === b.lastModified;
}

/** Asks for the bytes that the part lacks. Returns undefined if the whole file must be asked for instead. */
async function requestRest(part: PartialFile, network: Network): Promise<HttpReply | undefined> {
  if (!canResume(part)) return undefined;
  const { url } = part.remote;
  const reply = await request(url, network, { from: part.size }).catch(async () => {
    // This throws in its turn if the fault is the network's and not the range's.
    await request(url, network, { method: 'HEAD' });
    throw interrupted(url, 'the request for its rest failed');
  });
  if (reply.status === 206 ? continues(part, reply) : reply.status !== 416) return reply;
  reply.close();
  return undefined;
}

/** Whether a 206 reply holds exactly the rest of the same file. CORS may hide all but its length and its date. */
function continues({ size, version: before }: Pick<PartialFile, 'size' | 'version'>, reply: HttpReply): boolean {
  const now = versionOf(reply);
  if (!isSameVersion(now, before)) return false;
  const range = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(reply.headers.get('Content-Range') ?? '');
  if (!range) return before.size === undefined || now.size === undefined || size + now.size === before.size;
  const [first, last, total] = range.slice(1).map(Number);
  return first === size && last === total - 1 && total === (before.size ?? total);
}

async function receive(
  part: PartialFile,
  reply: HttpReply,
  first: Chunk | undefined,
  onChunk: OnChunk,
  signal: AbortSignal,
): Promise<void> {
  const { url, size } = part.remote;
  let lastPause = performance.now();
  for (let chunk = first; chunk; chunk = await reply.read()) {
    const at = part.size;
    if (at === 0) checkMagic(chunk, url);
    if (size !== undefined && at + chunk.length > size) {
      throw new ToolmaskError(
        'hash-mismatch',
        `${url} is longer than the ${size} bytes that the hub lists. Load it again.`,
      );
    }
    part.append(chunk);
    onChunk(chunk, at);
    if (performance.now() - lastPause > LONGEST_STRETCH_MS) {
      await wait(0, signal);
      lastPause = performance.now();
    }
  }
  // The browser fails a body that is shorter than announced. With no length announced, only the hub's figure tells.
  if (size !== undefined && part.size < size && announcedLength(reply) === undefined) {
    throw interrupted(url, `it ended at ${part.size} of ${size} bytes`);
  }
}

function versionOf(reply: HttpReply): FileVersion {
  return {
    size: announcedLength(reply),
    etag: reply.headers.get('ETag') ?? undefined,
    lastModified: reply.headers.get('Last-Modified') ?? undefined,
  };
}
