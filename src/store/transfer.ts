import { type ErrorCode, ToolmaskError } from '../errors.js';
import { checkMagic } from './gguf.js';
import { announcedLength, checkStatus, interrupted, type Network, type Reply, request } from './http.js';
import type { Validators } from './manifest.js';
import type { Part } from './part.js';

/** The waits before each new attempt. They start over whenever an attempt gets further than all before it. */
const RETRY_WAITS_MS = [200, 800, 2000];
const PASSING_FAULTS: readonly ErrorCode[] = ['download-interrupted', 'network-unavailable', 'http-error'];

/** Hears of each chunk once it is written, and where in the file it lies. */
export type OnChunk = (chunk: Uint8Array, at: number) => void;

/** Brings the rest of one file into its part, across cut and stalled connections. */
export async function transfer(part: Part, network: Network, onChunk: OnChunk): Promise<void> {
  if (part.size > 0 && part.size === part.remote.size) return;
  let furthest = 0;
  let failures = 0;
  let emptyRanges = 0;
  let cut: ToolmaskError | undefined;

  for (;;) {
    let reply: Reply | undefined;
    const sizeBefore = part.size;
    try {
      // Ranges of a file that is stored compressed cannot be decoded, so ranges that never yield a byte are given up.
      const rest = emptyRanges < RETRY_WAITS_MS.length ? await requestRest(part, network) : undefined;
      reply = rest ?? (await request(part.remote.url, network));
      if (rest?.status !== 206) await startOver(part, reply, network);
      return await receive(part, reply, onChunk);
    } catch (error) {
      if (!(error instanceof ToolmaskError && PASSING_FAULTS.includes(error.code))) throw error;
      if (error.code === 'download-interrupted') cut = error;
      if (part.size > furthest && part.size !== sizeBefore) [furthest, failures] = [part.size, 0];
      emptyRanges = reply?.status === 206 && part.size === sizeBefore ? emptyRanges + 1 : 0;
      // A load that never got going fails at once: the device is offline, or the URL is wrong.
      if (!cut || failures === RETRY_WAITS_MS.length) throw cut ?? error;
    } finally {
      reply?.close();
    }
    await wait(RETRY_WAITS_MS[failures++], network.signal);
  }
}

/** Asks for the bytes that the part lacks. Returns undefined if the whole file must be asked for instead. */
async function requestRest(part: Part, network: Network): Promise<Reply | undefined> {
  const { etag, lastModified } = part.validators;
  // A weak ETag does not promise the same bytes.
  const canNoticeChange = part.remote.sha256 || (etag ? !etag.startsWith('W/') : lastModified);
  if (part.size === 0 || !canNoticeChange) return undefined;

  const reply = await request(part.remote.url, network, { from: part.size });
  if (reply.status === 206 ? continues(part, reply) : reply.status !== 416) return reply;
  reply.close();
  return undefined;
}

/** Whether a 206 reply holds exactly the rest of the same file. CORS may hide all but its length and its date. */
function continues({ size, validators: before }: Part, reply: Reply): boolean {
  const now = validatorsOf(reply);
  if (now.etag !== before.etag || now.lastModified !== before.lastModified) return false;
  const range = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(reply.headers.get('Content-Range') ?? '');
  if (!range) return now.size !== undefined && size + now.size === before.size;
  const [first, last, total] = range.slice(1).map(Number);
  return first === size && last === total - 1 && total === (before.size ?? total);
}

async function startOver(part: Part, reply: Reply, { hub }: Network): Promise<void> {
  checkStatus(reply, part.remote.url, hub);
  await part.restart(validatorsOf(reply));
}

async function receive(part: Part, reply: Reply, onChunk: OnChunk): Promise<void> {
  const { url, size } = part.remote;
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) {
    const at = part.size;
    if (at === 0) checkMagic(chunk, url);
    part.append(chunk);
    onChunk(chunk, at);
  }
  // The browser fails a body that is shorter than announced. With no length announced, only the hub's figure tells.
  if (size !== undefined && part.size < size && announcedLength(reply) === undefined) {
    throw interrupted(url, `it ended at ${part.size} of ${size} bytes`);
  }
}

function validatorsOf(reply: Reply): Validators {
  return {
    size: announcedLength(reply),
    etag: reply.headers.get('ETag') ?? undefined,
    lastModified: reply.headers.get('Last-Modified') ?? undefined,
  };
}

function wait(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    setTimeout(resolve, ms);
  });
}
