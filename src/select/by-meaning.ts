import { ToolmaskError } from '../errors.js';
import type { Embedder } from '../model/load-embedder.js';
import type { Fit } from './by-words.js';
import type { ToolText } from './tool-text.js';

/** The characters of a text that are embedded. The smallest embedding models take about as many tokens. */
const EMBEDDED_LENGTH = 512;

/** A message that is more like one of these than like any tool asks for nothing new. They are model-written. */
const SMALL_TALK = ['Hello!', 'Thanks, that helped.', 'OK, great.', 'Yes please.', 'No, never mind.'];

/** What an embedding model wants before each text that it searches for, and each that it searches in. */
export interface EmbedderPrefixes {
  query?: string;
  document?: string;
}

/** Ranks tools by the cosine of a text with their description or their closest example. Those are embedded once. */
export function searchByMeaning(
  tools: readonly ToolText[],
  embedder: Pick<Embedder, 'embed'>,
  { query = '', document = '' }: EmbedderPrefixes = {},
): (text: string, signal?: AbortSignal) => Promise<Fit[]> {
  const groups = [
    ...tools.map(({ name, description, examples }) => [`${name}: ${description}`, ...examples]),
    SMALL_TALK,
  ];
  let vectors: Float32Array[] | undefined;
  return async (text, signal) => {
    // Only a finished result is shared, so that a chat which stops takes no other with it.
    const embed = (texts: string[]) => embedder.embed(texts, { signal });
    vectors ??= await embedShortened(groups.flat(), document, embed);
    const [wanted] = await embedShortened([text], query, embed);
    const all = vectors.map((vector) => vector.reduce((sum, value, index) => sum + value * wanted[index], 0));
    const cosines = groups.map(({ length }) => Math.max(...all.splice(0, length)));
    const smallTalk = cosines.pop() as number;
    // Models differ in the cosine that they give unrelated texts, so the mean stands for no fit at all.
    const mean = cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length;
    const best = Math.max(...cosines);
    if (smallTalk >= best) return [];
    return cosines.flatMap((cosine, at) =>
      cosine > mean ? { name: tools[at].id, score: (cosine - mean) / (best - mean), words: [], nameWords: [] } : [],
    );
  };
}

/** A long text keeps its two ends, since that is where a message says what to do with whatever it quotes. */
async function embedShortened(
  texts: readonly string[],
  prefix: string,
  embed: (texts: string[]) => Promise<Float32Array[]>,
  length = EMBEDDED_LENGTH,
): Promise<Float32Array[]> {
  const ends = (text: string) => `${text.slice(0, length / 2)} ${text.slice(-length / 2)}`.toWellFormed();
  try {
    return await embed(texts.map((text) => prefix + (text.length > length ? ends(text) : text)));
  } catch (thrown) {
    const isTooLong = thrown instanceof ToolmaskError && thrown.code === 'context-overflow';
    if (!isTooLong || length <= 2) throw thrown;
    return embedShortened(texts, prefix, embed, length / 2);
  }
}
