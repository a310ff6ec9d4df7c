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

/** The download that another tab has last reported. It lapses if that tab falls silent, as it does when it is closed. */
export const downloadElsewhere = signal<{ source: string; loaded: number }>();
const LAPSE_MS = 3000;
let lapse: ReturnType<typeof setTimeout> | undefined;

otherTabs.onmessage = ({ data }) => {
  clearTimeout(lapse);
  const isProgress = Boolean(data?.source);
  if (isProgress) lapse = setTimeout(() => otherTabs.dispatchEvent(new MessageEvent('message')), LAPSE_MS);
  if (!isProgress || !downloadElsewhere.value) void refresh();
  downloadElsewhere.value = isProgress ? data : undefined;
};
// The first list is there before the first paint, so that a cached model is never offered as a download.
await refresh();

/** Has every tab read the list again. */
export function storeChanged(): Promise<void> {
  otherTabs.postMessage('changed');
  return refresh();
}

export function announceDownload(source: string, loaded: number): void {
  otherTabs.postMessage({ source, loaded });
}

export function remove(source: string): Promise<void> {
  return removeModel(source).then(storeChanged, report);
}

/** The store's own spelling of a source, if it holds that model. A link and its escaped form are one model. */
export async function storedSpelling(source: string): Promise<string> {
  const [stored] = await listModels({ partial: true, source }).catch(() => []);
  return stored?.source ?? source;
}

/**
 * Asks the model's host only for what is not known here: a size, or whether a download can be resumed. For an address
 * that the user has `typed`, it rejects if the host cannot be reached or has no such file.
 */
export async function statusOf(
  { source, size }: ModelChoice,
  stored: readonly StoredModel[],
  typed = false,
): Promise<ModelStatus> {
  const known = stored.find((model) => model.source === source);
  const mustAsk = known ? !known.cached : size === undefined;
  if (mustAsk && (typed || navigator.onLine)) return inspectModel(source, { mustReach: typed });
  return known ?? { cached: false, cachedBytes: 0, size };
}

/** Whether the browser would keep so many more bytes. Where it does not say, it is taken to. */
export async function hasRoomFor(bytes: number): Promise<boolean> {
  const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate().catch(() => undefined)) ?? {};
  return quota - usage >= bytes;
}
