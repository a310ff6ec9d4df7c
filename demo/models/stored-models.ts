import { signal } from '@preact/signals';
import { inspectModel, listModels, type ModelStatus, removeModel, type StoredModel } from 'toolmask';
import { explain } from '../ui/explain.js';
import type { ModelChoice } from './catalogue.js';

/** Whole and partly downloaded models. */
export const storedModels = signal<readonly StoredModel[]>([]);
/** Why the last load or removal failed. */
export const modelProblem = signal<string>();

const otherTabs = new BroadcastChannel('toolmask-demo/models');

function report(error: unknown): void {
  modelProblem.value = explain(error);
}

async function refresh(): Promise<void> {
  try {
    storedModels.value = await listModels({ partial: true });
  } catch (error) {
    report(error);
  }
}

otherTabs.onmessage = refresh;
// The first list is there before the first paint, so that a cached model is never offered as a download.
await refresh();

/** Has every tab read the list again. */
export function storeChanged(): Promise<void> {
  otherTabs.postMessage('changed');
  return refresh();
}

export function remove(source: string): Promise<void> {
  return removeModel(source).then(storeChanged, report);
}

/** The store's own spelling of a source, if it holds that model. A link and its escaped form are one model. */
export async function storedSpelling(source: string): Promise<string> {
  const [stored] = await listModels({ partial: true, source }).catch(() => []);
  return stored?.source ?? source;
}

/** Asks the model's host only when the size is not known here and there is a network to ask over. */
export async function statusOf({ source, size }: ModelChoice, stored: readonly StoredModel[]): Promise<ModelStatus> {
  const known = stored.find((model) => model.source === source);
  if (known) return known;
  return size === undefined && navigator.onLine ? inspectModel(source) : { cached: false, cachedBytes: 0, size };
}
