// Node has no OPFS, so these models go to memory. The browser tests cover what is stored.
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { HUB_TOKEN, MockHub } from '../../e2e/store/mock-hub.js';
import { ModelServer, sha256Of } from '../../e2e/store/model-server.js';
import { openModel } from './open-model.js';
import { splitInTwo, tinyGguf } from './testing/ggufs.js';

const MODEL = tinyGguf();
const HASH = sha256Of(MODEL);
const OTHER = tinyGguf({ seed: 2 });
const SHARDS = await splitInTwo(MODEL);
const DATE = 'Sun, 15 Jun 2031 12:00:00 GMT';

let host: ModelServer;
let hub: MockHub;

beforeEach(async () => {
  [host, hub] = [await ModelServer.start(), await MockHub.start()];
  // Waits between attempts, and for a silent connection, pass 20 times as fast.
  const later = setTimeout;
  vi.stubGlobal('setTimeout', (action, ms, ...rest) => later(action, ms / 20, ...rest));
});

afterEach(async () => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  await Promise.all([host.close(), hub.close()]);
});

/** The hashes of the files that a source opens as. */
async function open(source, options = {}) {
  const { files } = await openModel(source, { baseUrl: host.origin, hubUrl: hub.url, ...options });
  return Promise.all(files.map(async (file) => sha256Of(new Uint8Array(await file.arrayBuffer()))));
}

const failure = (code, message = '') => ({ name: 'ToolmaskError', code, message: expect.stringMatching(message) });

describe('a Blob', () => {
  test('is checked and handed back, not stored', async () => {
    const file = new Blob([MODEL]);
    const opened = await openModel(file, { baseUrl: host.origin, sha256: ` ${HASH.toUpperCase()}\n` });
    expect(opened.files[0]).toBe(file);
    expect(opened.stored).toBe(false);
  });

  test('is refused if it has another hash, or is one part of a split model', async () => {
    await expect(open(new Blob([OTHER]), { sha256: HASH })).rejects.toMatchObject(failure('hash-mismatch', HASH));
    await expect(open(new Blob([SHARDS[0]]))).rejects.toMatchObject(failure('not-gguf', 'part 1 of 2'));
  });

  test('opens through its blob: URL too', async () => {
    expect(await open(URL.createObjectURL(new Blob([MODEL])))).toEqual([HASH]);
  });
});

describe('a URL', () => {
  test('reports its phases in order, up to its size', async () => {
    const events = [];
    await open(host.serve('/m.gguf', MODEL), { onProgress: (event) => events.push(event) });
    expect([...new Set(events.map(({ phase }) => phase))]).toEqual(['resolve', 'download', 'verify']);
    expect(events).toContainEqual({ phase: 'download', loaded: MODEL.length, total: MODEL.length });
  });

  test('arrives whole over a connection that keeps dropping, and no byte is sent twice', async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 40_000, max: MODEL.length - 1 }), fc.boolean(), async (cutAfter, chunked) => {
        host.log.length = 0;
        expect(await open(host.serve('/m.gguf', MODEL, { cutAfter, chunked }), { sha256: HASH })).toEqual([HASH]);
        expect(host.bytesSent).toBe(MODEL.length);
      }),
      { seed: 1, numRuns: 6 },
    );
  });

  test.each([
    ['an ETag', {}, {}, true],
    ['only a date', { etag: false, lastModified: DATE }, {}, true],
    ['no validator, but a hash', { etag: false }, { sha256: HASH }, true],
    ['no validator', { etag: false }, {}, false],
    ['a weak ETag', { etag: 'W/"1"', lastModified: DATE }, {}, false],
  ])('with %s, resumes only if a change would show', async (_, behaviour, options, resumes) => {
    const opened = open(host.serve('/m.gguf', MODEL, { ...behaviour, cutAt: 1000 }), options);
    await vi.waitUntil(() => host.bytesSent > 0, { interval: 1 });
    host.serve('/m.gguf', MODEL, behaviour);
    expect(await opened).toEqual([HASH]);
    expect(host.downloads.map(({ from }) => from)).toEqual([undefined, resumes ? 1000 : undefined]);
  });

  test.each([
    ['ETag', {}, OTHER, {}],
    ['date', { etag: false, lastModified: DATE }, OTHER, { etag: false, lastModified: DATE.replace('15', '22') }],
    ['size', { etag: '"same"' }, tinyGguf({ seed: 2, weights: 60_000 }), { etag: '"same"' }],
    ['size, to less than has come', { etag: '"same"' }, tinyGguf({ weights: 32 }), { etag: '"same"' }],
  ])('starts over when the file changes its %s', async (_, before, changed, after) => {
    const opened = open(host.serve('/m.gguf', MODEL, { ...before, cutAt: 1000 }));
    await vi.waitUntil(() => host.bytesSent > 0, { interval: 1 });
    host.serve('/m.gguf', changed, after);
    expect(await opened).toEqual([sha256Of(changed)]);
  });

  test('resumes after a connection goes silent', async () => {
    expect(await open(host.serve('/m.gguf', MODEL, { pauseAt: 1000 }))).toEqual([HASH]);
    expect(host.downloads.map(({ from }) => from)).toEqual([undefined, 1000]);
  });

  test.each([{}, { ignoreRange: true }])('gives up when attempts get no further: %j', async (behaviour) => {
    const url = host.serve('/m.gguf', MODEL, { ...behaviour, cutAt: 1000 });
    await expect(open(url)).rejects.toMatchObject(failure('download-interrupted', url));
    expect(host.downloads).toHaveLength(4);
  });

  test.each([
    ['reset', 'network-unavailable', 'not cached'],
    ['silence', 'network-unavailable', 'silent for 30 seconds'],
    [503, 'http-error', 'HTTP 503'],
  ])('fails after one request if the host answers with %s', async (outage, code, message) => {
    host.outage = outage;
    await expect(open('/m.gguf')).rejects.toMatchObject(failure(code, message));
    expect(host.log).toHaveLength(1);
  });

  test('arrives whole where bodies are not byte streams', async () => {
    const realFetch = fetch;
    vi.stubGlobal('fetch', async (url) => new Response((await realFetch(url)).body.pipeThrough(new TransformStream())));
    expect(await open(host.serve('/m.gguf', MODEL))).toEqual([HASH]);
  });

  test('is dropped at its first bytes if it is not a GGUF', async () => {
    const url = host.serve('/m.gguf', Buffer.alloc(100_000, 'x'), { pauseAt: 1000 });
    await expect(open(url)).rejects.toMatchObject(failure('not-gguf', url));
    expect(host.bytesSent).toBe(1000);
  });

  test('is aborted before it starts, and in the middle', async () => {
    const url = host.serve('/m.gguf', MODEL, { pauseAt: 1000 });
    await expect(open(url, { signal: AbortSignal.abort() })).rejects.toMatchObject(failure('aborted'));
    expect(host.log).toEqual([]);
    const controller = new AbortController();
    const onProgress = ({ loaded }) => loaded > 0 && controller.abort();
    await expect(open(url, { signal: controller.signal, onProgress })).rejects.toMatchObject(failure('aborted'));
    expect(host.log).toHaveLength(1);
  });

  test('of any part of a split model brings all parts, under one total', async () => {
    host.serve('/m-00001-of-00002.gguf', SHARDS[0]);
    const url = host.serve('/m-00002-of-00002.gguf', SHARDS[1]);
    const totals = new Set();
    const onProgress = ({ phase, total }) => phase === 'download' && totals.add(total);
    const sha256 = SHARDS.map(sha256Of);
    expect(await open(url, { sha256, onProgress })).toEqual(sha256);
    expect([...totals]).toEqual([SHARDS[0].length + SHARDS[1].length]);
    await expect(open(url, { sha256: sha256[0] })).rejects.toMatchObject(
      failure('invalid-option', 'one hash for each'),
    );
  });

  test.each([
    ['cdn.example/m.gguf', 'write "https://cdn.example/m.gguf"'],
    ['acme/m/m.gguf', 'write "hf://acme/m/m.gguf"'],
  ])('is a path if written as %s, and says what else to write if nothing is there', async (path, advice) => {
    await expect(open(path)).rejects.toMatchObject(failure('model-not-found', advice));
    host.serve(`/${path}`, MODEL);
    expect(await open(path)).toEqual([HASH]);
  });

  test('is fetched with its signature, which no error quotes', async () => {
    const url = `${host.serve('/m.gguf', 'expired', { status: 403 })}?v=2&X-Amz-Signature=secret`;
    await expect(open(url)).rejects.toMatchObject(failure('unauthorized', /m\.gguf\?v=2 answered/));
    expect(host.log).toMatchObject([{ path: '/m.gguf?v=2&X-Amz-Signature=secret' }]);
  });

  test.each(['', 'abc', 7, null, []])('is not fetched with the hash %j', async (sha256) => {
    await expect(open(host.serve('/m.gguf', MODEL), { sha256 })).rejects.toMatchObject(failure('invalid-option'));
    expect(host.log).toEqual([]);
  });
});

describe('a model that the engine cannot load', () => {
  const SPLIT = { 'm-00001-of-00002.gguf': SHARDS[0], 'm-00002-of-00002.gguf': SHARDS[1] };
  const within = (limits) => ({ maxSize: { file: Infinity, total: Infinity, ...limits } });
  const tooLarge = failure('model-too-large', 'smaller model');

  test.each(['file', 'total'])('is refused from the listing, by its %s size', async (limit) => {
    hub.publish('acme/m', { 'm.gguf': MODEL });
    for (const source of ['acme/m', 'hf.co/acme/m/blob/main/m.gguf', new Blob([MODEL])]) {
      await expect(open(source, within({ [limit]: MODEL.length - 1 }))).rejects.toMatchObject(tooLarge);
    }
    expect(hub.cdn.log).toEqual([]);
    expect(await open('acme/m', within({ [limit]: MODEL.length }))).toEqual([HASH]);
  });

  test('is judged by all its parts, before any is fetched', async () => {
    hub.publish('acme/m', SPLIT);
    const largest = Math.max(...SHARDS.map(({ length }) => length));
    for (const source of ['acme/m', `${hub.cdn.origin}/acme/m/m-00001-of-00002.gguf`]) {
      await expect(open(source, within({ total: largest }))).rejects.toMatchObject(tooLarge);
    }
    expect(hub.cdn.downloads).toEqual([]);
    expect(await open('acme/m', within({ file: largest }))).toHaveLength(2);
  });

  test.each([
    ['at its first bytes, if its size is announced', { pauseAt: 1000 }],
    ['at the limit, if it is not', { pauseAt: 3000, chunked: true }],
  ])('is dropped %s', async (_, behaviour) => {
    await expect(open(host.serve('/m.gguf', MODEL, behaviour), within({ file: 2000 }))).rejects.toMatchObject(tooLarge);
    expect(host.bytesSent).toBe(behaviour.pauseAt);
  });
});

describe('the hub', () => {
  const FILES = {
    'a.md': OTHER,
    'b.md': OTHER,
    'mmproj-Q8_0.gguf': OTHER,
    'm-F16.gguf': OTHER,
    'q/m #1-Q8_0.gguf': MODEL,
  };

  test('is paged through to the quantisation asked for', async () => {
    hub.publish('acme/m', FILES);
    expect(await open('acme/m:q8_0')).toEqual([HASH]);
    expect(hub.api.log.filter(({ path }) => path.includes('/tree/'))).toHaveLength(3);
  });

  test.each(['acme/m:Q8_0', 'https://huggingface.co/acme/m/blob/main/q/m%20%231-Q8_0.gguf'])(
    'gives the hash that %s must have',
    async (source) => {
      hub.publish('acme/m', FILES);
      expect(await open(source)).toEqual([HASH]);
      for (const served of [OTHER, Buffer.concat([MODEL, OTHER])]) {
        hub.cdn.serve('/acme/m/q/m #1-Q8_0.gguf', served);
        await expect(open(source)).rejects.toMatchObject(failure('hash-mismatch'));
      }
    },
  );

  test("costs no download if its hash is not the caller's", async () => {
    hub.publish('acme/m', FILES);
    await expect(open('acme/m:F16', { sha256: HASH })).rejects.toMatchObject(failure('hash-mismatch'));
    expect(hub.cdn.log).toEqual([]);
  });

  test('names the part that a split model lacks', async () => {
    hub.publish('acme/m', { 'm-Q8_0-00001-of-00002.gguf': SHARDS[0] });
    await expect(open('acme/m')).rejects.toMatchObject(failure('model-not-found', 'lacks m-Q8_0-00002-of-00002.gguf'));
  });

  test.each([
    ['acme/none', undefined, 'model-not-found', 'pass `token` if it is private'],
    ['acme/none', HUB_TOKEN, 'model-not-found', 'HTTP 404'],
    ['acme/private', undefined, 'model-not-found', 'pass `token` if it is private'],
    ['acme/private', 'hf_expired', 'unauthorized', 'Invalid credentials'],
    ['acme/gated', undefined, 'unauthorized', 'accept its terms'],
    ['hf.co/acme/gated/blob/main/none.gguf', HUB_TOKEN, 'model-not-found', 'Entry not found'],
    ['hf.co/acme/gated/blob/v9/m-F16.gguf', HUB_TOKEN, 'model-not-found', 'Invalid rev id'],
  ])('refuses %s with the token %s as %s', async (source, token, code, message) => {
    for (const access of ['private', 'gated']) hub.publish(`acme/${access}`, FILES, { access });
    const error = await open(source, { token }).catch((thrown) => thrown);
    expect(error).toMatchObject(failure(code, message));
    expect(error.message).not.toContain('hf_');
  });

  test('does not pass the token to a next page on another host', async () => {
    const next = host.serve('/page', '[]');
    hub.api.route('/api/', (_, response) => response.writeHead(200, { Link: `<${next}>; rel="next"` }).end('[]'));
    await expect(open('acme/m', { token: HUB_TOKEN })).rejects.toMatchObject(failure('model-not-found'));
    expect(host.log).toMatchObject([{ path: '/page', authorization: undefined }]);
  });

  test.each([
    'https://huggingface.co/acme/m?show_file_info=q%2Fm+%231-Q8_0.gguf',
    'https://huggingface.co/acme/m/tree/main/q',
    'https://huggingface.co/acme/m/tree/v2',
    'hf://acme/m@v2:latest',
    'hf://acme/m/q/m %231-Q8_0.gguf',
  ])('gives the file that %s names, and not the default', async (source) => {
    hub.publish('acme/m', { ...FILES, 'm-Q4_K_M.gguf': OTHER });
    hub.publish('acme/m', { 'v2.gguf': MODEL }, { revision: 'v2' });
    expect(await open(source)).toEqual([HASH]);
  });

  test.each([
    [429, { RateLimit: '"api";r=0;t=6' }, 6000],
    [429, { 'Retry-After': '3' }, 3000],
    [503, { 'Retry-After': '2' }, 2000],
    [429, {}, 1000],
  ])('is asked again after %s with %j', async (status, headers, pause) => {
    hub.publish('acme/m', { 'm.gguf': MODEL });
    hub.busy = { tree: { times: 1, status, headers }, resolve: { times: 1, status, headers } };
    const timers = vi.spyOn(globalThis, 'setTimeout');
    expect(await open('acme/m')).toEqual([HASH]);
    expect(timers.mock.calls.filter(([, ms]) => ms === pause).length).toBeGreaterThanOrEqual(2);
    expect(hub.api.log).toHaveLength(4);
  });

  test.each([
    [{ RateLimit: '"api";r=0;t=1' }, 4, 'in 1 seconds'],
    [{ 'Retry-After': '3600' }, 1, 'in 3600 seconds'],
  ])('is given up on if it keeps to %j', async (headers, requests, advice) => {
    hub.busy = { tree: { times: Infinity, status: 429, headers } };
    await expect(open('acme/m')).rejects.toMatchObject(failure('http-error', advice));
    expect(hub.api.log).toHaveLength(requests);
  });

  test('is not waited for after an abort', async () => {
    hub.busy = { tree: { times: 1, status: 429, headers: { RateLimit: '"api";r=0;t=300' } } };
    const controller = new AbortController();
    const timers = vi.spyOn(globalThis, 'setTimeout');
    const opened = open('acme/m', { signal: controller.signal });
    await vi.waitUntil(() => timers.mock.calls.some(([, ms]) => ms === 300_000), { interval: 1 });
    controller.abort();
    await expect(opened).rejects.toMatchObject(failure('aborted'));
  });

  test.each([429, 500, 403])("gives a link's file at once though its listing answers %s", async (status) => {
    hub.publish('acme/m', { 'm.gguf': MODEL });
    hub.busy = { tree: { times: Infinity, status, headers: { RateLimit: '"api";r=0;t=300' } } };
    expect(await open('hf.co/acme/m/blob/main/m.gguf')).toEqual([HASH]);
    expect(hub.api.log).toHaveLength(2);
  });

  test('is not mistaken for a login page', async () => {
    hub.api.route('/api/', (_, response) => response.end('<html>Sign in to the Wi-Fi</html>'));
    await expect(open('acme/m')).rejects.toMatchObject(failure('http-error', 'list of files'));
  });
});
