// 200 short texts through all-MiniLM-L6-v2 at eight bits, against Transformers.js, in Chromium on the same threads.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { embeddingModel } from '../scripts/models/embedding-model.js';
import { download } from '../scripts/models/real-model.js';
import { CACHE } from '../scripts/paths.js';
import type * as InPage from './embed/page.js';
import { median, round } from './statistics.js';

const TARGET = 1.5;
/** Both sides round the weights to eight bits, each in its own way. */
const LEAST_COSINE = 0.97;
const PEER = '@huggingface/transformers';
const PEER_VERSION = '4.3.2';
const PEER_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model_quantized.onnx'];

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '7' } } });

// The peer brings hundreds of megabytes with it, so only those who run this install it.
const peerFolder = join(CACHE, `transformers-${PEER_VERSION}`);
if (!existsSync(join(peerFolder, 'node_modules', PEER))) {
  const flags = ['--prefix', peerFolder, '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, `${PEER}@${PEER_VERSION}`], { stdio: 'inherit' });
}
const [peerConfig] = await Promise.all(PEER_FILES.map((file) => download('Xenova/all-MiniLM-L6-v2', file)));
const model = await embeddingModel();
await buildLibrary();

const { times, threads, cosine } = await withPage(
  async (page, site) => {
    site.mount('/peer/', join(peerFolder, 'node_modules'));
    site.mount('/onnx/minilm/', dirname(peerConfig));
    const moduleUrl = await site.moduleUrl(join(import.meta.dirname, 'embed/page.ts'));
    return page.evaluate(
      async ([moduleUrl, url, rounds]) => ((await import(moduleUrl)) as typeof InPage).compare(url, rounds),
      [moduleUrl, site.fileUrl(model), Number(values.rounds)] as const,
    );
  },
  { isolated: true },
);

const ours = median(times.toolmask);
console.log(`On ${threads} threads, median of ${values.rounds}. Target: ${TARGET}× the peer's best.`);
const rows = Object.entries(times).map(([name, all]) => [
  name,
  { ms: Math.round(median(all)), 'toolmask is faster by': round(median(all) / ours) },
]);
console.table(Object.fromEntries(rows));
console.log(`The least cosine between the two sides' vectors is ${cosine.toFixed(4)}.`);
const isFastest = Object.entries(times).every(([name, all]) => name === 'toolmask' || median(all) / ours >= TARGET);
if (!isFastest || !(cosine >= LEAST_COSINE)) process.exitCode = 1;
