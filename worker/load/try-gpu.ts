/** Decides, by a trial of the real model on both devices, whether a load may stay on the GPU. */
import { WASM_HASHES } from 'virtual:glue';
import { ToolmaskError } from '../../src/errors.js';
import { bytesIn } from '../../src/store/sizes.js';
import { findFault, findFaultByProbe, findSlowness } from '../gpu/check.js';
import { describeAdapter } from '../gpu/device.js';
import { findingsName, recall, remember } from '../gpu/findings.js';
import type { Gpu } from '../gpu/gpu.js';
import { runTrial, type Trial } from '../gpu/trial.js';
import type { LlamaModel } from '../llama/model.js';
import { sizeLimit } from './environment.js';
import { embeddingFactsOf, headSizeOf, roleOf } from './model-facts.js';
import type { Opened } from './open-files.js';

/** Throws `webgpu-unavailable` if the GPU that has this model is not to be used. */
export type GpuCheck = (model: LlamaModel, gpu: Gpu) => Promise<void>;

/** Loads the model on the CPU, for as long as `work` takes. */
type OnCpu = (work: (model: LlamaModel) => Promise<Trial>) => Promise<Trial>;

/**
 * Gets the CPU's side of the comparison, from an earlier load or else by running the model. It throws as the check would
 * if an earlier load has found the GPU slower.
 */
export async function prepareGpuCheck(opened: Opened, threads: number, onCpu: OnCpu): Promise<GpuCheck> {
  const { build, metadata, request } = opened;
  const { files } = opened.model;
  const refuseIfSlow = (slowness: string | undefined): void => {
    if (slowness && request.device !== 'webgpu') refuse(`${slowness} \`device: 'webgpu'\` takes it all the same.`);
  };
  const name = await findingsName(files, [WASM_HASHES[build], threads, navigator.userAgent, await describeAdapter()]);
  const earlier = await recall(name);
  refuseIfSlow(earlier?.slowness);

  const { dimensions: length, pooling } = embeddingFactsOf(metadata, undefined);
  const embedding = roleOf(metadata) === 'embedder' ? { length, pooling } : undefined;
  const tryOut = (model: LlamaModel): Promise<Trial> => runTrial(model, embedding);
  const mayFit = bytesIn(files) <= sizeLimit(build, { kind: 'cpu' }).total;
  // If the fault is the file's, the GPU's load reports it.
  const tried = earlier?.cpu ?? (mayFit ? await onCpu(tryOut).catch(() => undefined) : undefined);
  const cpu = tried?.results.flat().every(Number.isFinite) ? tried : undefined;

  return async (model, gpu) => {
    const trial = await tryOut(model);
    const fault = cpu
      ? findFault(cpu.results, trial.results)
      : await findFaultByProbe(model, files, headSizeOf(metadata));
    if (fault) refuse(fault);
    gpu.pace(trial.reading);
    if (earlier || !cpu) return;
    const slowness = findSlowness(cpu, trial, !embedding);
    await remember(name, { cpu, slowness });
    refuseIfSlow(slowness);
  };
}

function refuse(reason: string): never {
  throw new ToolmaskError('webgpu-unavailable', reason);
}
