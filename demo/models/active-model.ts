import { signal } from '@preact/signals';
import { inspectModel, loadModel, type Model, type Progress, type ToolmaskError } from 'toolmask';
import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';
import { messageOf } from '../ui/format.js';
import { choiceFor } from './catalogue.js';
import { RateMeter } from './rate-meter.js';
import { tokensPerSecond } from './speed.js';

type Source = string | File;

export interface Loading {
  name: string;
  progress: Progress;
  bytesPerSecond?: number;
  cancel(): void;
}

export const active = signal<{ model: Model; source: Source; name: string }>();
export const loading = signal<Loading>();
export const loadProblem = signal<string>();

const settings = await openSaved('settings', z.object({ model: z.optional(z.string()) }), {});

/** The last model that was loaded by name. A page cannot reopen a file from disk. */
export const lastSource = (): string | undefined => settings.current.value.model;

export async function activate(source: Source): Promise<void> {
  if (loading.value) return;
  const name = typeof source === 'string' ? choiceFor(source).name : source.name;
  const abort = new AbortController();
  const meter = new RateMeter();
  const cancel = (): void => abort.abort();

  function onProgress(progress: Progress): void {
    // The old model stays in use during a download, and makes room just before the new one needs the memory.
    if (progress.phase === 'load') deactivate();
    const bytesPerSecond = progress.phase === 'download' ? meter.add(progress.loaded) : undefined;
    loading.value = { name, progress, bytesPerSecond, cancel };
  }

  loadProblem.value = undefined;
  onProgress({ phase: 'resolve', loaded: 0, total: 0 });
  try {
    const model = await loadModel(source, { onProgress, signal: abort.signal });
    await settings.change((old) => ({ ...old, model: typeof source === 'string' ? source : undefined }));
    active.value = { model, source, name };
  } catch (error) {
    if (!abort.signal.aborted) loadProblem.value = messageOf(error);
  } finally {
    loading.value = undefined;
  }
}

function deactivate(): void {
  void active.value?.model.dispose();
  active.value = tokensPerSecond.value = undefined;
}

/** A model does not outlive these errors, so the page offers to load it again. */
export function deactivateIfDead({ code }: ToolmaskError): void {
  if (code === 'device-lost' || code === 'engine-failed') deactivate();
}

/** Opening the page never starts a download. */
export async function reopenLastModel(): Promise<void> {
  const source = lastSource();
  if (source && (await inspectModel(source).catch(() => undefined))?.cached) await activate(source);
}
