import { computed, effect, signal } from '@preact/signals';
import { inspectModel, listModels, type ModelStatus, removeModel, type StoredModel } from 'toolmask';
import { messageOf } from '../ui/format.js';
import { loading, loadProblem } from './active-model.js';
import type { ModelChoice } from './catalogue.js';

/** Whole and partly downloaded models. */
export const storedModels = signal<readonly StoredModel[]>([]);

async function refresh(): Promise<void> {
  storedModels.value = await listModels({ partial: true });
}

function report(error: unknown): void {
  loadProblem.value = messageOf(error);
}

// The first list is there before the first paint, so that a cached model is never offered as a download.
await refresh().catch(report);

const busy = computed(() => loading.value !== undefined);
effect(() => {
  if (!busy.value) refresh().catch(report);
});

export function remove(source: string): Promise<void> {
  return removeModel(source).then(refresh).catch(report);
}

/** Asks the model's host only when the size is not known here and there is a network to ask over. */
export async function statusOf({ source, size }: ModelChoice, stored: readonly StoredModel[]): Promise<ModelStatus> {
  const known = stored.find((model) => model.source === source);
  if (known) return known;
  return size === undefined && navigator.onLine ? inspectModel(source) : { cached: false, cachedBytes: 0, size };
}
