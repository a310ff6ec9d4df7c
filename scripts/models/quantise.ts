import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { type ModelName, realModel } from './real-model.js';

/** The path of a real model in one of llama.cpp's quantisations. All but Q8_0 need its `llama-quantize` on the `PATH`. */
export async function quantisedModel(model: ModelName, quantisation: string): Promise<string> {
  if (quantisation === 'Q8_0') return realModel(model);
  return quantise(await realModel(model, 'F32'), quantisation);
}

/** The path of a copy of a file of floats in one of llama.cpp's quantisations, made by its `llama-quantize`. */
export function quantise(source: string, quantisation: string): string {
  const path = source.replace(/(-F32)?\.gguf$/, `-${quantisation}.gguf`);
  if (existsSync(path)) return path;
  execFileSync('llama-quantize', [source, `${path}.partial`, quantisation], { stdio: 'ignore' });
  renameSync(`${path}.partial`, path);
  return path;
}
