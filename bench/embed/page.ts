import { loadEmbedder } from 'toolmask';

type Embed = (texts: string[]) => Promise<ArrayLike<number>[]>;

const WHO = ['Rosa', 'The plumber', 'My sister', 'Our landlord', 'The new accountant'];
const DID = ['left', 'asked about', 'promised to bring', 'could not find', 'wants a photo of'];
const WHAT = ['the key', 'two tickets for Friday', 'the blue folder with the insurance papers', 'a ladder'];
const WHEN = ['.', ' before the meeting at the town hall.'];
/** Notes of 6 to 24 tokens. */
const TEXTS = WHO.flatMap((who) =>
  DID.flatMap((did) => WHAT.flatMap((what) => WHEN.map((when) => `${who} ${did} ${what}${when}`))),
);

/** The milliseconds of each round for each contender. They take turns, and round 0 warms them up. */
export async function compare(modelUrl: string, rounds: number) {
  const embedder = await loadEmbedder(modelUrl, { device: 'cpu' });
  const threads = Math.min(navigator.hardwareConcurrency, 8, Math.max(2, navigator.hardwareConcurrency >> 1));
  const peer = await loadPeer(threads);
  const contenders: Record<string, Embed> = {
    toolmask: (texts) => embedder.embed(texts),
    'Transformers.js, in batches of 16': (texts) => peer(texts, 16),
    'Transformers.js, one at a time': (texts) => peer(texts, 1),
  };
  const times: Record<string, number[]> = {};
  const vectors: ArrayLike<number>[][] = [];
  for (let round = 0; round <= rounds; round++) {
    for (const [index, [name, embed]] of Object.entries(contenders).entries()) {
      const start = performance.now();
      vectors[index] = await embed(TEXTS);
      times[name] = round === 0 ? [] : [...times[name], performance.now() - start];
      // Idle threads spin for a moment.
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }
  const cosines = vectors[0].map((ours, text) =>
    Array.from(ours).reduce((sum, value, index) => sum + value * vectors[1][text][index], 0),
  );
  return { times, threads, cosine: Math.min(...cosines) };
}

async function loadPeer(threads: number) {
  const script = '/peer/@huggingface/transformers/dist/transformers.min.js';
  const { env, pipeline } = await import(/* @vite-ignore */ script);
  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: '/onnx/' });
  Object.assign(env.backends.onnx.wasm, { wasmPaths: '/peer/onnxruntime-web/dist/', numThreads: threads });
  const extract = await pipeline('feature-extraction', 'minilm', { dtype: 'q8', device: 'wasm' });
  return async (texts: string[], batchSize: number): Promise<number[][]> => {
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += batchSize) {
      const output = await extract(texts.slice(start, start + batchSize), { pooling: 'mean', normalize: true });
      vectors.push(...output.tolist());
    }
    return vectors;
  };
}
