import { ToolmaskError } from '../errors.js';
import { shardPath, stemOf } from './shards.js';

/** What llama.cpp and wllama choose when no quantisation is named. */
const DEFAULT_QUANTS = ['Q4_K_M', 'Q8_0'];

/** GGUF files that go with a model but are not one: vision projectors, calibration data and draft heads. */
const COMPANION = /mmproj|imatrix\.gguf$|^imatrix|mtp-|eagle3-|dflash-|dspark-/i;

/**
 * Picks a repository's model by its quantisation or its file name, given in upper case.
 * Of a split model it returns the first part.
 */
export function chooseFile(repo: string, paths: Iterable<string>, quant: string | undefined): string {
  const firstParts = new Set(Array.from(paths, (path) => shardPath(path, 0)));
  const ggufs = [...firstParts].filter((path) => /\.gguf$/i.test(path));
  // Shortest first, so that Q4_K_M means `m-Q4_K_M.gguf` before `m-UD-Q4_K_M.gguf`, whatever the listing's order.
  ggufs.sort((a, b) => stemOf(a).length - stemOf(b).length || (a < b ? -1 : 1));
  const models = ggufs.filter((path) => !COMPANION.test(fileName(path)));
  const find = (wanted: string) => models.find((path) => hasLabel(path, wanted));

  const chosen = quant
    ? (ggufs.find((path) => isNamed(path, quant)) ?? find(quant))
    : (DEFAULT_QUANTS.map(find).find(Boolean) ?? models[0]);
  if (chosen) return chosen;

  const problem = models.length
    ? `has no ${quant} model. After the colon, give the quantisation or the name of one of: ${models.join(', ')}`
    : 'has no GGUF model. Look for a conversion of it, whose name usually ends in -GGUF';
  throw new ToolmaskError('model-not-found', `The repository ${repo} ${problem}.`);
}

function fileName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

function isNamed(path: string, name: string): boolean {
  return `/${path.toUpperCase()}`.endsWith(`/${shardPath(name, 0).replace('-of-', '-OF-')}`);
}

/** A label counts only whole: F16 is not in BF16, nor Q6_K in Q6_K_L. An underscore may lead up to one. */
function hasLabel(path: string, label: string): boolean {
  const words = (text: string) => text.replace(/[./]/g, '-');
  const stem = `-${words(stemOf(path).toUpperCase())}-`;
  return stem.includes(`-${words(label)}-`) || stem.includes(`_${words(label)}-`);
}
