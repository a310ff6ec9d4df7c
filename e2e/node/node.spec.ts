// The library in Node, each program in a process of its own, with a store in a temporary folder.
import { execFile } from 'node:child_process';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { DIST } from '../../scripts/paths.js';
import { test as base, expect, MODEL, percent } from '../store/fixtures.js';
import { tinyModel } from '../support/tiny-model.js';

const test = base.extend({
  async folder({ site: _ }, use, { outputDir }) {
    await mkdir(outputDir, { recursive: true });
    await use(outputDir);
  },
  /** Runs `program(toolmask, input)` and gives its result, or the code and the message of its error. */
  async inNode({ folder }, use) {
    await use((program, input) => {
      const script = `import * as toolmask from '${pathToFileURL(join(DIST, 'node.js'))}';
        globalThis.load = (source, options) => toolmask.loadModel(source, { device: 'cpu', contextSize: 256, ...options });
        globalThis.failure = ({ code, message }) => ({ code, message });
        console.log(JSON.stringify(await (${program})(toolmask, ${JSON.stringify(input)}).catch(failure)));`;
      const env = { ...process.env, TOOLMASK_CACHE: join(folder, 'store') };
      const running = promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
        cwd: folder,
        env,
      });
      return Object.assign(
        running.then(({ stdout }) => JSON.parse(stdout)),
        { child: running.child },
      );
    });
  },
});

// Node always has threads, which want the machine to themselves.
test.describe('in Node', { tag: '@slow' }, () => {
  test('a file loads however it is named, is never stored, and keeps no idle process running', async ({
    inNode,
    folder,
  }) => {
    await mkdir(join(folder, 'my models'));
    await writeFile(join(folder, 'my models/100% #1.gguf'), MODEL);
    const result = await inNode(async ({ listModels, inspectModel, removeModel }) => {
      const { openAsBlob } = process.getBuiltinModule('node:fs');
      const path = 'my models/100% #1.gguf';
      const url = process.getBuiltinModule('node:url').pathToFileURL(path);
      await removeModel(path);
      const infos = [];
      for (const source of [path, url, await openAsBlob(path)]) infos.push((await load(source)).info);
      const refused = [];
      for (const source of ['missing.gguf', './my models']) refused.push(await load(source).catch(failure));
      refused.push(await load(path, { projector: path }).catch(failure));
      for (const assetsUrl of ['./nowhere', 'https://localhost/'])
        refused.push(await load(path, { assetsUrl }).catch(failure));
      return { infos, refused, listed: await listModels(), status: await inspectModel(path) };
    });
    expect(result).toMatchObject({
      infos: Array(3).fill({ stored: false, device: 'cpu' }),
      refused: [
        { code: 'model-not-found', message: expect.stringContaining(join(folder, 'missing.gguf')) },
        { code: 'model-not-found' },
        { code: 'unsupported-environment' },
        { code: 'worker-blocked' },
        { code: 'worker-blocked' },
      ],
      listed: [],
      status: { cached: false, size: MODEL.length },
    });
    expect(result.infos[0].threads > 1).toBe(availableParallelism() > 1);
  });

  test('a hub model and its prompt stay on disk, until the model is removed', async ({ inNode, hub, folder }) => {
    hub.publish('owner/repo', { 'tiny-Q8_0.gguf': MODEL });
    const prepare = async (_, hubUrl) => {
      const model = await load('owner/repo:Q8_0', { hubUrl });
      const prepared = await model.chat({ system: 'You tell the tides.' }).prepare({ store: true });
      await model.dispose();
      return { ...prepared, stored: model.info.stored };
    };
    expect(await inNode(prepare, hub.url)).toMatchObject({ stored: true, cachedTokens: 0 });
    hub.api.outage = 'reset';
    const again = await inNode(prepare, hub.url);
    expect(again).toMatchObject({ stored: true, cachedTokens: again.promptTokens });

    const lists = await inNode(async ({ listModels, removeModel }) => {
      const before = await listModels();
      await removeModel('owner/repo:q8_0');
      return [before, await listModels()];
    });
    expect(lists).toMatchObject([[{ source: 'owner/repo:Q8_0', size: MODEL.length }], []]);
    expect(await readdir(join(folder, 'store/toolmask-prompts'))).toEqual([]);
  });

  test('processes share one download, and take it over from one that is killed', async ({ inNode, host }) => {
    const url = host.serve('/model.gguf', MODEL, { pauseAt: percent(50) });
    const isStored = async (_, url) => (await load(url)).info.stored;
    const first = inNode(isStored, url);
    const bytesOnDisk = () =>
      inNode(async ({ listModels }) => (await listModels({ partial: true }))[0]?.cachedBytes ?? 0);
    await expect.poll(bytesOnDisk).toBe(percent(50));
    const others = [inNode(isStored, url), inNode(isStored, url)];
    host.serve('/model.gguf', MODEL);
    first.child.kill('SIGKILL');
    await expect(first).rejects.toThrow();
    expect(await Promise.all(others)).toEqual([true, true]);
    expect(host.log.map(({ from }) => from)).toEqual([undefined, percent(50)]);
  });

  test('a load that is aborted leaves no lock behind', async ({ inNode, host, folder }) => {
    const result = await inNode(
      async (_, url) => {
        const stop = new AbortController();
        const onProgress = ({ phase }) => phase === 'download' && stop.abort();
        return load(url, { onProgress, signal: stop.signal });
      },
      host.serve('/model.gguf', MODEL, { pauseAt: percent(50) }),
    );
    expect(result.code).toBe('aborted');
    expect(await readdir(join(folder, 'store/locks'))).toEqual([]);
  });

  test('an embedder gives vectors', async ({ inNode }) => {
    const [length, dimensions] = await inNode(
      async ({ loadEmbedder }, path) => {
        const embedder = await loadEmbedder(path, { device: 'cpu' });
        return [(await embedder.embed(['a cat']))[0].length, embedder.dimensions];
      },
      await tinyModel({ pooling: 'mean' }),
    );
    expect(length).toBe(dimensions);
  });
});
