import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { cachedFile } from './cache.js';
import { convertToGguf, type WeightType } from './convert.js';

const FILES = ['config.json', 'model.safetensors', 'tokenizer.json', 'tokenizer_config.json'];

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

/** The path of a model as a GGUF, converted from its publisher's weights on the Hugging Face Hub. */
export function realModel(model: ModelName, weights: WeightType = 'Q8_0'): Promise<string> {
  const { repository, preTokenizer, templateFile }: Source = SOURCES[model];
  const name = basename(repository);
  return cachedFile(`${name}-${weights}.gguf`, async () => {
    const [first] = await Promise.all(FILES.map((file) => download(repository, file)));
    const template = templateFile && (await readFile(await download(repository, templateFile), 'utf8'));
    return convertToGguf(dirname(first), { name, weights, preTokenizer, template });
  });
}

export function download(repository: string, file: string): Promise<string> {
  return cachedFile(`${repository}/${file}`, async () => {
    const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
    console.error(`Downloading ${url}`);
    const response = await fetch(url);
    if (response.ok && response.body) return response.body;
    const problem = `${url} answered ${response.status}.`;
    throw [403, 404].includes(response.status) ? new ModelUnavailableError(problem) : new Error(problem);
  });
}
