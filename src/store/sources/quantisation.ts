/**
 * A repository on the hub often has one model in many quantisations, beside files that are no model at all. This file
 * chooses among them by their names.
 */
import { ToolmaskError } from '../../errors.js';
import { shardPath, stemOf } from './shards.js';

/** What llama.cpp and wllama choose when no quantisation is named. */
const DEFAULT_QUANTS = ['Q4_K_M', 'Q8_0'];

/** Failing those, the quantisations from the most to the least fit for a browser. */
const QUANTISED = [/Q4/, /Q5/, /Q6/, /Q8/, /FP4/, /Q3/, /Q2/, /Q1/];
const UNQUANTISED = [/F(?:P|LOAT)?16/, /F(?:P|LOAT)?32/];
/** Layouts for particular processors, which llama.cpp no longer loads. */
const RETIRED = /Q4_0_\d_\d/;

/** GGUF files that go with a model but are not one: vision projectors and calibration data. */
const COMPANION = /mmproj|imatrix\.gguf$|^imatrix/i;

/**
 * A draft head is a small helper model for speculative decoding. As in llama.cpp, only a mark in lower case counts:
 * `Gull-MTP-Q8_0.gguf` is a whole model that includes such a head.
 */
const DRAFT_HEAD = /mtp-|eagle3-|dflash-|dspark-/;

/**
 * Picks a repository's model by its quantisation or its file name, given in upper case.
 * Of a split model it returns the first part.
 */
export function chooseFile(repo: string, paths: Iterable<string>, quant: string | undefined): string {
  const firstParts = new Set(Array.from(paths, (path) => shardPath(path, 0)));
  const ggufs = [...firstParts].filter((path) => /\.gguf$/i.test(path));
  // Shortest first, so that Q4_K_M means `m-Q4_K_M.gguf` before `m-UD-Q4_K_M.gguf`, whatever the listing's order.
  ggufs.sort((a, b) => stemOf(a).length - stemOf(b).length || (a < b ? -1 : 1));
  const models = ggufs.filter((path) => !COMPANION.test(fileName(path)) && !DRAFT_HEAD.test(fileName(path)));
  // A file that is marked in capitals could still be a head, so it yields to one that is not marked at all.
  const unmarked = models.filter((path) => !DRAFT_HEAD.test(fileName(path).toLowerCase()));

  const chosen = quant
    ? (ggufs.find((path) => isNamed(path, quant)) ?? [...unmarked, ...models].find((path) => hasLabel(path, quant)))
    : (chooseDefault(unmarked) ?? chooseDefault(models));
  if (chosen) return chosen;

  const others = ggufs.length ? `, or give one of these names after the colon: ${ggufs.join(', ')}` : '';
  const problem = models.length
    ? `has no ${quant} model. After the colon, give the quantisation or the name of one of: ${models.join(', ')}`
    : `has no GGUF model. Look for a conversion of it, whose name usually ends in -GGUF${others}`;
  throw new ToolmaskError('model-not-found', `The repository ${repo} ${problem}.`);
}

function chooseDefault(models: readonly string[]): string | undefined {
  const usual = DEFAULT_QUANTS.map((label) => models.find((path) => hasLabel(path, label))).find(Boolean);
  return usual ?? models.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}

/** Lower is better. A name that tells nothing comes between the quantised and the unquantised. */
function rankOf(path: string): number {
  const name = path.toUpperCase();
  if (RETIRED.test(name)) return QUANTISED.length + UNQUANTISED.length + 1;
  const quantised = QUANTISED.findIndex((kind) => kind.test(name));
  return quantised >= 0 ? quantised : QUANTISED.length + 1 + UNQUANTISED.findIndex((kind) => kind.test(name));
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
