import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { cachedFile, cachePath } from './cache.js';
import { convertToGguf, type WeightType } from './convert.js';

const WEIGHTS_FILE = 'model.safetensors';
const FILES = ['config.json', WEIGHTS_FILE, 'tokenizer.json', 'tokenizer_config.json'];

interface Source {
  repository: string;
  /** llama.cpp's name for its pre-tokeniser. */
  preTokenizer: string;
  /** Where the chat template is, if not in `tokenizer_config.json`. */
  templateFile?: string;
}

const SOURCES = {
  'SmolLM2-135M': { repository: 'HuggingFaceTB/SmolLM2-135M-Instruct', preTokenizer: 'smollm' },
  'SmolLM2-360M': { repository: 'HuggingFaceTB/SmolLM2-360M-Instruct', preTokenizer: 'smollm' },
  'SmolLM2-1.7B': { repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct', preTokenizer: 'smollm' },
  'Granite-4.0-350M': {
    repository: 'ibm-granite/granite-4.0-350m',
    preTokenizer: 'dbrx',
    templateFile: 'chat_template.jinja',
  },
} satisfies Record<string, Source>;

export type ModelName = keyof typeof SOURCES;
export const MODEL_NAMES = Object.keys(SOURCES) as ModelName[];

/** The hub, or a mirror of it, does not serve the model. */
export class ModelUnavailableError extends Error {}

/** How far the making of a model has come. `share` runs from 0 to 1 in each step, and is absent while it is unknown. */
export interface MakingProgress {
  readonly step: 'download' | 'convert';
  readonly share?: number;
}

const fileName = (model: ModelName, weights: WeightType): string =>
  `${basename(SOURCES[model].repository)}-${weights}.gguf`;

/** Where `realModel` puts a model. */
export const realModelPath = (model: ModelName, weights: WeightType): string => cachePath(fileName(model, weights));

/** The path of a model as a GGUF, converted from its publisher's weights on the Hugging Face Hub. */
export function realModel(
  model: ModelName,
  weights: WeightType = 'Q8_0',
  report: (progress: MakingProgress) => void = () => {},
): Promise<string> {
  const { repository, preTokenizer, templateFile }: Source = SOURCES[model];
  return cachedFile(fileName(model, weights), async () => {
    const onDownload = (share?: number): void => report({ step: 'download', share });
    const [first] = await Promise.all(
      FILES.map((file) => download(repository, file, file === WEIGHTS_FILE ? onDownload : undefined)),
    );
    const template = templateFile && (await readFile(await download(repository, templateFile), 'utf8'));
    const onProgress = (share: number): void => report({ step: 'convert', share });
    onProgress(0);
    return convertToGguf(dirname(first), { name: basename(repository), weights, preTokenizer, template, onProgress });
  });
}

export function download(repository: string, file: string, onProgress?: (share?: number) => void): Promise<string> {
  return cachedFile(`${repository}/${file}`, async function* () {
    const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
    console.error(`Downloading ${url}`);
    const response = await fetch(url);
    if (!response.ok || !response.body) {
      const problem = `${url} answered ${response.status}.`;
      throw [403, 404].includes(response.status) ? new ModelUnavailableError(problem) : new Error(problem);
    }
    const total = Number(response.headers.get('Content-Length'));
    let loaded = 0;
    for await (const chunk of response.body) {
      loaded += chunk.length;
      onProgress?.(total > 0 ? Math.min(1, loaded / total) : undefined);
      yield chunk;
    }
  });
}
