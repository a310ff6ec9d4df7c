import { readFileSync } from 'node:fs';
import { DIST } from '../../scripts/paths.js';
import { STRICT_CSP, startServer } from '../support/server.js';
import { tinyModel } from '../support/tiny-model.js';
import { expect, test, VALID_TIDE } from './fixtures.js';
import { STOCK_WASM } from './stock-urls.js';
import { countWorkers, mockThreads, WITHOUT_JSPI } from './threads.js';

const loadFailure = (page, url, options = {}) =>
  page.evaluate(([url, options]) => window.helpers.failureOf(window.toolmask.loadModel(url, options)), [url, options]);
const typed = (code, advice) => ({ name: 'ToolmaskError', code, message: expect.stringMatching(advice) });
const modelRequests = (site) => site.requests.filter(({ path }) => path.endsWith('.gguf'));

test('a bad schema names the tool and the place, and the model goes on', async ({ sharedModel }) => {
  const model = await sharedModel(await tinyModel());
  const result = await model.evaluate(async (model) => {
    const input = { type: 'object', properties: { port: { $ref: '#/$defs/Missing' } } };
    const send = async () => {
      throw (await model.chat({ tools: { tide: window.toolmask.tool({ input }) } }).send('Tide?').result).error;
    };
    const { code, tool, pointer } = await send().catch((error) => error);
    return { code, tool, pointer, inputs: (await window.helpers.callTide(model)).inputs };
  });
  expect(result).toEqual({
    code: 'invalid-schema',
    tool: 'tide',
    pointer: expect.stringContaining('/properties/port'),
    inputs: VALID_TIDE,
  });
});

test('bad options and files give typed errors', async ({ page, site, modelUrl }) => {
  const bytes = readFileSync(await tinyModel());
  const serve = (name, body) => {
    site.route(`/${name}`, (_, response) => response.end(body));
    return `/${name}`;
  };
  const respelled = (from, to) => Buffer.from(bytes.toString('latin1').replace(from, to), 'latin1');

  expect(await loadFailure(page, modelUrl, { device: 'gpu' })).toEqual(typed('invalid-option', /`device` must be/));
  expect(await loadFailure(page, modelUrl, { n_ctx: 512 })).toEqual(typed('invalid-option', /`contextSize`/));
  expect(await loadFailure(page, modelUrl, { contextSize: 0 })).toEqual(typed('invalid-option', /contextSize/));
  expect(await loadFailure(page, modelUrl, { template: '{% if %}' })).toEqual(typed('invalid-template', /./));
  expect(await loadFailure(page, undefined)).toEqual(typed('invalid-source', /hub id/));
  expect(modelRequests(site)).toEqual([]);

  expect(await loadFailure(page, site.url)).toEqual(typed('not-gguf', /HTML/));
  expect(await loadFailure(page, serve('cut.gguf', bytes.subarray(0, -1000)))).toEqual(typed('not-gguf', /truncated/));
  expect(await loadFailure(page, serve('new.gguf', respelled('qwen3', 'qwen9')))).toEqual(
    typed('unsupported-model', /llama.cpp cannot load.*qwen9/),
  );
  expect(await loadFailure(page, serve('words.gguf', respelled('llama', 'other')))).toEqual(
    typed('unsupported-model', /tokeniser is "other"/),
  );
  await expect.poll(() => countWorkers(page)).toBe(0);
});

test('a context that does not fit in memory says so', async ({ page, site }) => {
  const url = site.fileUrl(await tinyModel({ kv: 'realistic', layers: 40 }));
  expect(await loadFailure(page, url, { contextSize: 32_768, device: 'cpu' })).toEqual(
    typed('model-too-large', /smaller `contextSize`/),
  );
});

test('a wasm file that is missing, a web page or wllama’s own is named', async ({ page, site, modelUrl }) => {
  const stock = readFileSync(STOCK_WASM);
  for (const [status, body] of [
    [404, 'gone'],
    [200, '<html>app shell</html>'],
    [200, stock],
  ]) {
    site.route('/lib/wllama.wasm', (_, response) => response.writeHead(status).end(body));
    expect(await loadFailure(page, modelUrl)).toEqual(typed('wasm-unavailable', /\/lib\/wllama\.wasm.*assetsUrl/));
  }
});

test('`assetsUrl` moves the worker and the wasm, also to another origin', async ({ page, site, modelUrl }) => {
  expect(await loadFailure(page, modelUrl, { assetsUrl: 'nowhere' })).toEqual(
    typed('worker-blocked', /\/nowhere\/worker\.js/),
  );
  const other = await startServer({ isolated: false });
  other.route('/engine/', (request, response) => {
    const type = request.url.endsWith('.js') ? 'text/javascript' : 'application/wasm';
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*', 'Content-Type': type });
    response.end(readFileSync(`${DIST}/${request.url.slice('/engine/'.length)}`));
  });
  const { inputs } = await page
    .evaluate(
      async ([url, assetsUrl]) => window.helpers.callTide(await window.toolmask.loadModel(url, { assetsUrl })),
      [modelUrl, `${other.origin}/engine`],
    )
    .finally(() => other.close());
  expect(inputs).toEqual(VALID_TIDE);
  expect(other.requests.map(({ path }) => path)).toEqual(['/engine/worker.js', '/engine/wllama.wasm']);
  expect(site.requests.filter(({ path }) => /^\/lib\/(worker|wllama)/.test(path))).toEqual([]);
});

test('a part of the library that does not load fails the load, and says why', async ({ page, site, modelUrl }) => {
  site.route('/lib/chunk-worker-model.js', (_, response) => response.writeHead(404).end());
  const failure = await page.evaluate((url) => window.helpers.failureOf(window.toolmask.loadModel(url)), modelUrl);
  expect(failure).toMatchObject({ code: 'network-unavailable', message: expect.stringContaining('Reload the page') });
  await expect.poll(() => countWorkers(page)).toBe(0);
});

test.describe('with threads', () => {
  test.use({ isolated: true });
  test.beforeEach(({ page }) =>
    page
      .evaluate(() => navigator.hardwareConcurrency)
      .then((cores) => test.skip(cores < 2, 'One core runs no further thread.')),
  );

  for (const [when, helper] of [
    ['does not start', 'throw new Error("crash");'],
    ['crashes while the others wait for it', 'WebAssembly.promising = () => () => { throw new Error("crash"); };'],
  ]) {
    test(`a thread that ${when} fails the load, and none outlives it`, async ({ page, site, modelUrl }) => {
      mockThreads(site, { helper });
      expect(await loadFailure(page, modelUrl)).toEqual(typed('engine-failed', /crash/));
      await expect.poll(() => countWorkers(page)).toBe(0);
    });
  }

  test('in Safari the memory never grows', { tag: '@slow' }, async ({ page, site }) => {
    const asSafari = `${WITHOUT_JSPI} WebAssembly.Memory.prototype.grow = () => { throw new Error('It grew.'); };
      Object.defineProperty(navigator, 'userAgent', { value: 'AppleWebKit/605.1.15 Version/26.2 Safari/605.1.15' });`;
    mockThreads(site, { worker: asSafari });
    const result = await page.evaluate(
      async (url) => {
        // The cache of this context is larger than the memory that other browsers start with.
        const model = await window.toolmask.loadModel(url, { contextSize: 2048 });
        return { info: model.info, ...(await window.helpers.callTide(model)) };
      },
      site.fileUrl(await tinyModel({ kv: 'realistic' })),
    );
    expect(result).toMatchObject({ info: { build: 'compat', contextSize: 2048 }, inputs: VALID_TIDE });
  });

  test('no thread outlives a model that is disposed of', async ({ page, modelUrl }) => {
    const model = await page.evaluateHandle((url) => window.toolmask.loadModel(url), modelUrl);
    expect(await countWorkers(page)).toBeGreaterThan(1);
    await model.evaluate((model) => model.dispose());
    await expect.poll(() => countWorkers(page)).toBe(0);
  });
});

test.describe('under the strictest policy', () => {
  test.use({ csp: STRICT_CSP, isolated: true });

  test('a call runs with no violation in any thread', async ({ page, site, modelUrl }) => {
    const report = `addEventListener('securitypolicyviolation', (event) =>
      new BroadcastChannel('violations').postMessage(event.violatedDirective));`;
    mockThreads(site, { worker: report, helper: report });
    const result = await page.evaluate(async (url) => {
      const violations = [];
      addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective));
      new BroadcastChannel('violations').onmessage = (event) => violations.push(event.data);
      return { ...(await window.helpers.callTide(await window.toolmask.loadModel(url))), violations };
    }, modelUrl);
    expect(result).toMatchObject({ inputs: VALID_TIDE, violations: [] });
  });
});

for (const [lacking, csp, expected] of [
  [
    'any worker',
    STRICT_CSP.replace("worker-src 'self'", "worker-src 'none'"),
    typed('worker-blocked', /worker-src 'self'/),
  ],
  ['WebAssembly', STRICT_CSP.replace(" 'wasm-unsafe-eval'", ''), typed('wasm-unavailable', /'wasm-unsafe-eval'/)],
]) {
  test.describe(`under a policy without ${lacking}`, () => {
    test.use({ csp });

    test('the error names the directive, before any download', async ({ page, site, modelUrl }) => {
      expect(await loadFailure(page, modelUrl)).toEqual(expected);
      expect(modelRequests(site)).toEqual([]);
    });
  });
}

const gpu = (value) =>
  `Object.defineProperty(WorkerNavigator.prototype, 'gpu', { configurable: true, value: ${value} });`;
const adapter = (members) => gpu(`{ requestAdapter: async () => ({ ${members} }) }`);
const WITH_F16 = "features: new Set(['shader-f16'])";

for (const [obstacle, mock, reason] of [
  ['no navigator.gpu', gpu('undefined'), /no WebGPU/],
  ['no adapter', gpu('{ requestAdapter: async () => null }'), /no adapter/],
  ['no shader-f16', adapter('features: new Set()'), /shader-f16/],
  ['no device', adapter(`${WITH_F16}, requestDevice: () => Promise.reject(new Error('busy'))`), /no device: busy/],
]) {
  test(`with ${obstacle}, 'auto' takes the CPU and 'webgpu' fails early`, async ({ page, site, modelUrl }) => {
    mockThreads(site, { worker: mock });
    expect(await loadFailure(page, modelUrl, { device: 'webgpu' })).toEqual(typed('webgpu-unavailable', reason));
    expect(modelRequests(site)).toEqual([]);
    const info = await page.evaluate(async (url) => (await window.toolmask.loadModel(url)).info, modelUrl);
    expect(info).toMatchObject({ device: 'cpu', gpuLayers: 0, deviceReason: expect.stringMatching(reason) });
  });
}

test('an adapter that passes the probe but not llama.cpp is not reported as in use', async ({
  page,
  site,
  modelUrl,
}) => {
  const onlyOnce = `{ requestAdapter: async () => self.asked ? null : (self.asked = {
    ${WITH_F16}, requestDevice: async () => ({ destroy() {} }) }) }`;
  mockThreads(site, { worker: gpu(onlyOnce) });
  expect(await loadFailure(page, modelUrl, { device: 'webgpu' })).toEqual(typed('webgpu-unavailable', /no layers/));
  const info = await page.evaluate(async (url) => (await window.toolmask.loadModel(url)).info, modelUrl);
  expect(info).toMatchObject({ device: 'cpu', gpuLayers: 0 });
});

const FIREFOX = `Object.defineProperty(WorkerNavigator.prototype, 'userAgent', { value: 'Gecko/20100101 Firefox/150.0' });`;
/** Gives an adapter only to one who asks for the quickest. Its device fails, which shows that it was taken. */
const preferred = (members) =>
  gpu(`{ requestAdapter: async (options) => options?.powerPreference === 'high-performance' ? {
    ${WITH_F16}, requestDevice: () => Promise.reject(new Error('taken')), ${members} } : null }`);

for (const [slow, mock, reason] of [
  ['a software adapter', preferred('info: { isFallbackAdapter: true }'), /software/],
  ['a software driver', preferred("info: { isFallbackAdapter: false, description: 'llvmpipe' }"), /software/],
  ['Firefox’s adapter', preferred('info: {}') + FIREFOX, /Firefox/],
]) {
  test(`'auto' passes over ${slow}, and 'webgpu' takes it`, async ({ page, site, modelUrl }) => {
    mockThreads(site, { worker: mock });
    expect(await loadFailure(page, modelUrl, { device: 'webgpu' })).toEqual(typed('webgpu-unavailable', /taken/));
    const info = await page.evaluate(async (url) => (await window.toolmask.loadModel(url)).info, modelUrl);
    expect(info).toMatchObject({ device: 'cpu', deviceReason: expect.stringMatching(reason) });
  });
}

test('a browser that is too old is told so, before any download', async ({ page, site, modelUrl }) => {
  const tooOld = (feature) => typed('unsupported-environment', new RegExp(`${feature}.*Safari 17.4`));
  mockThreads(site, { worker: 'WebAssembly.validate = () => false;' });
  expect(await loadFailure(page, modelUrl)).toEqual(tooOld('SIMD'));
  mockThreads(site, { worker: 'delete AbortSignal.any;' });
  expect(await loadFailure(page, modelUrl)).toEqual(tooOld('AbortSignal.any'));
  await page.evaluate(() => delete URL.canParse);
  expect(await loadFailure(page, modelUrl, { assetsUrl: '/lib/' })).toEqual(tooOld('URL.canParse'));
  expect(modelRequests(site)).toEqual([]);
});

test('a file that the build cannot hold is refused by its announced size', async ({ page, site }) => {
  site.route('/huge.gguf', (request, response) => {
    response.writeHead(200, { 'Content-Length': Number(request.url.split('=')[1]) }).write('GGUF');
  });
  expect(await loadFailure(page, '/huge.gguf?size=9000000000')).toEqual(typed('model-too-large', /9000000000/));
  mockThreads(site, { worker: WITHOUT_JSPI });
  expect(await loadFailure(page, '/huge.gguf?size=3000000000')).toEqual(typed('model-too-large', /3000000000/));
});
