import { ToolmaskError } from '../errors.js';
import { FUNCTION, oneOf, type Rules, SIGNAL, STRING, wholeNumber } from '../options.js';
import type { Progress } from '../store/progress.js';

/** A hub id (`owner/repo[:quant]`), a URL or a path, or the bytes of a GGUF file. */
export type ModelSource = string | URL | Blob;

export interface LoadOptions {
  /** Hears how far the load has come, phase by phase. */
  onProgress?: (progress: Progress) => void;
  /** Stops the load. It has no effect once the model is loaded. */
  signal?: AbortSignal;
  /** In tokens, up to what the model was trained for. The default is 8,192, or 4,096 if that would take over 512 MiB. */
  contextSize?: number;
  /** `'auto'`, the default, uses WebGPU where it is right and likely to be quicker, and otherwise the CPU. */
  device?: 'auto' | 'webgpu' | 'cpu';
  /** The SHA-256 that the file must have, in hexadecimal. A split model takes one for each part. */
  sha256?: string | readonly string[];
  /** A Jinja chat template to use in place of the model's own. */
  template?: string;
  /** A vision model's projector (its mmproj file). With it, messages may hold images. */
  projector?: ModelSource;
  /** An access token for gated models. It is sent only to the hub, and never stored. */
  token?: string;
  /** A mirror of the hub. */
  hubUrl?: string;
  /** The folder with `worker.js` and the two wasm files, for a site whose bundler does not copy them. */
  assetsUrl?: string | URL;
}

/**
 * The options of `loadEmbedder`. Here `contextSize` is the most tokens in one text, and its default is what the model
 * was trained for, up to 2,048.
 */
export type EmbedderOptions = Omit<LoadOptions, 'template' | 'projector'>;

const isUrl = (value: unknown): value is string | URL => typeof value === 'string' || value instanceof URL;
const isSource = (value: unknown): value is ModelSource => isUrl(value) || value instanceof Blob;
const SOURCE = 'a hub id, a URL, a path or a File';

export const EMBEDDER_RULES: Rules<EmbedderOptions> = {
  onProgress: FUNCTION,
  signal: SIGNAL,
  contextSize: wholeNumber(2),
  device: oneOf('auto', 'webgpu', 'cpu'),
  sha256: ['a hash, or an array of them', (value: unknown) => [value].flat().every((hash) => typeof hash === 'string')],
  token: STRING,
  hubUrl: STRING,
  assetsUrl: ['a URL or a path', (value: unknown) => isUrl(value) && URL.canParse(value, 'https://localhost')],
};

export const LOAD_RULES: Rules<LoadOptions> = { ...EMBEDDER_RULES, template: STRING, projector: [SOURCE, isSource] };

export function toSource(source: ModelSource): string | Blob {
  if (!isSource(source)) throw new ToolmaskError('invalid-source', `A model's source must be ${SOURCE}.`);
  return source instanceof URL ? source.href : source;
}
