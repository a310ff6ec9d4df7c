import { ToolmaskError } from '../errors.js';
import type { Embedder } from '../model/load-embedder.js';
import type { Fit } from './by-words.js';
import type { ToolText } from './tool-text.js';

/** The characters of a text that are embedded. The smallest embedding models take about as many tokens. */
const EMBEDDED_LENGTH = 512;

/** Ranks tools by the cosine of their embedding with a text's. The tools are embedded once, on first need. */
export function searchByMeaning(
  tools: readonly ToolText[],
  embedder: Pick<Embedder, 'embed'>,
): (text: string) => Promise<Fit[]> {
  let embedding: Promise<Float32Array[]> | undefined;
  return async (text) => {
    embedding ??= embedShortened(
      tools.map(({ name, description }) => `${name}: ${description}`),
      embedder,
    );
    const vectors = await embedding.catch((thrown) => {
      // A failure is not kept, so the next turn tries again.
      embedding = undefined;
      throw thrown;
    });
    const [wanted] = await embedShortened([text], embedder);
    const cosines = vectors.map((vector) => vector.reduce((sum, value, index) => sum + value * wanted[index], 0));
    // Models differ in the cosine that they give unrelated texts, so the mean stands for no fit at all.
    const mean = cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length;
    const best = Math.max(...cosines);
    return cosines.flatMap((cosine, at) =>
      cosine > mean ? { name: tools[at].id, score: (cosine - mean) / (best - mean), words: [], nameWords: [] } : [],
    );
  };
}

/** A long text keeps its two ends, since that is where a message says what to do with whatever it quotes. */
async function embedShortened(
  texts: readonly string[],
  embedder: Pick<Embedder, 'embed'>,
  length = EMBEDDED_LENGTH,
): Promise<Float32Array[]> {
  const ends = (text: string) => `${text.slice(0, length / 2)} ${text.slice(-length / 2)}`.toWellFormed();
  try {
    return await embedder.embed(texts.map((text) => (text.length > length ? ends(text) : text)));
  } catch (thrown) {
    const isTooLong = thrown instanceof ToolmaskError && thrown.code === 'context-overflow';
    if (!isTooLong || length <= 2) throw thrown;
    return embedShortened(texts, embedder, length / 2);
  }
}
