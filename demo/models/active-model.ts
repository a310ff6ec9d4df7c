import { batch, effect, signal } from '@preact/signals';
import { type ErrorCode, loadModel, type Model, type Progress, type ToolmaskError } from 'toolmask';
import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';
import { explain } from '../ui/explain.js';
import { choiceFor } from './catalogue.js';
import { RateMeter } from './rate-meter.js';
import { tokensPerSecond } from './speed.js';
import { announceDownload, modelProblem, storeChanged, storedModels, storedSpelling } from './stored-models.js';

export type Source = string | File;

export interface ActiveModel {
  model: Model;
  source: Source;
  name: string;
}

export interface Loading {
  source: Source;
  name: string;
  progress: Progress;
  bytesPerSecond?: number;
  cancel(): void;
}

/** A stalled download reports nothing, so its speed is also measured this often. */
const REMEASURE_MS = 1000;

export const active = signal<ActiveModel>();
export const loading = signal<Loading>();

/** A model that fails with one of these will fail again, however often it is tried. */
const LASTING_FAULTS: readonly ErrorCode[] = [
  'unsupported-model',
  'invalid-template',
  'template-failed',
  'model-too-large',
];

const settingsSchema = z.object({ model: z.optional(z.string()), unusable: z.optional(z.array(z.string())) });
const settings = await openSaved('settings', settingsSchema, {});

/** Whether the last try showed that a model cannot run here. */
export const isUnusable = (source: string): boolean => settings.current.value.unusable?.includes(source) ?? false;

async function remember(given: string, runs: boolean): Promise<string> {
  const source = await storedSpelling(given);
  await settings.change(({ model, unusable = [] }) => ({
    model: runs ? source : model,
    unusable: [...unusable.filter((other) => other !== source), ...(runs ? [] : [source])],
  }));
  return source;
}

/** The last model that was loaded by name. A page cannot reopen a file from disk. */
export const lastSource = (): string | undefined => settings.current.value.model;

/** Loads a model. The one that is running stays in use until then, and so outlives a load that fails. */
export async function activate(given: Source): Promise<void> {
  if (loading.value) return;
  const name = typeof given === 'string' ? choiceFor(given).name : given.name;
  const abort = new AbortController();
  const meter = new RateMeter();

  function onProgress(progress: Progress): void {
    const bytesPerSecond = progress.phase === 'download' ? meter.add(progress.loaded) : undefined;
    loading.value = { source: given, name, progress, bytesPerSecond, cancel: () => abort.abort() };
  }

  modelProblem.value = undefined;
  onProgress({ phase: 'resolve', loaded: 0, total: 0 });
  const timer = setInterval(async () => {
    const progress = loading.value?.progress;
    if (progress) onProgress(progress);
    if (progress?.phase === 'download') announceDownload(await storedSpelling(given as string), progress.loaded);
  }, REMEASURE_MS);
  let loaded: ActiveModel | undefined;
  try {
    const model = await loadModel(given, { onProgress, signal: abort.signal });
    const source = typeof given === 'string' ? await remember(given, true) : given;
    if (typeof source === 'string' && !model.info.stored) {
      modelProblem.value = `${name} runs, but this browser has no room to keep it. It will be downloaded again next time.`;
    }
    loaded = { model, source, name };
  } catch (error) {
    const { code } = error as ToolmaskError;
    if (typeof given === 'string' && LASTING_FAULTS.includes(code)) await remember(given, false);
    // A load is also aborted when another tab removes the model.
    if (code !== 'aborted') modelProblem.value = `${name} did not load. ${explain(error)}`;
  }
  clearInterval(timer);
  await storeChanged();
  batch(() => {
    if (loaded) replaceActive(loaded);
    loading.value = undefined;
  });
}

/** The model that is running, or else the next one that the user loads. */
export function runningModel(): Promise<Model> {
  return new Promise((resolve) => {
    effect(function () {
      if (!active.value) return;
      resolve(active.value.model);
      this.dispose();
    });
  });
}

function replaceActive(next: ActiveModel | undefined): void {
  void active.value?.model.dispose();
  tokensPerSecond.value = undefined;
  active.value = next;
}

export const deactivate = (): void => replaceActive(undefined);

/** A model does not outlive these errors, so the page offers to load it again. */
export function deactivateIfDead({ code }: ToolmaskError): void {
  if (code === 'device-lost' || code === 'engine-failed') deactivate();
}

/** Opening the page never starts a download. */
export async function reopenLastModel(): Promise<void> {
  const last = lastSource();
  const source = last && (await storedSpelling(last));
  if (source && storedModels.value.some((model) => model.source === source && model.cached)) await activate(source);
}
