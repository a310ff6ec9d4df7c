/**
 * What a model has learnt is kept as a stored prompt of its own kind, and so is checked, bounded and deleted as those
 * are. Its items are the prompt's fixed words and then the texts. Its state is each text's features, as 32-bit floats,
 * and then the model's state after the fixed words.
 */
import type { StoredPrompts } from '../../src/store/prompts/stored-prompts.js';
import type { ShouldStop } from '../decode/backend.js';
import { BEFORE_TEXT, type TextFeatures } from './text-features.js';

/** Part of the files' names. Change it with their layout, or with how features are made. */
export const STORED_FEATURES_KIND = 'examples1';

/** Gives the features of as many of the texts as are stored. */
export async function loadFeatures(
  stored: StoredPrompts<string>,
  reader: TextFeatures,
  texts: readonly string[],
): Promise<Map<string, Float32Array>> {
  const wanted = new Set(texts);
  const found = new Map<string, Float32Array>();
  for (const { items, load } of await stored.list()) {
    const [before, ...kept] = items;
    const state = before === BEFORE_TEXT && kept.some((text) => wanted.has(text)) && (await load());
    if (!state) continue;
    const size = reader.length * Float32Array.BYTES_PER_ELEMENT;
    for (const [at, text] of kept.entries()) {
      if (wanted.delete(text)) found.set(text, new Float32Array(state.slice(at * size, (at + 1) * size).buffer));
    }
    await reader.restoreStart(state.subarray(kept.length * size));
  }
  return found;
}

/** Stores these features, unless they are there already, in the place of files that hold nothing more. */
export async function storeFeatures(
  stored: StoredPrompts<string>,
  reader: TextFeatures,
  features: ReadonlyMap<string, Float32Array>,
  since: number,
  shouldStop: ShouldStop,
): Promise<void> {
  const items = [BEFORE_TEXT, ...features.keys()];
  const covered = (await stored.list()).filter((file) => file.items.slice(1).every((text) => features.has(text)));
  const same = covered.find((file) => file.items[0] === BEFORE_TEXT && file.items.length === items.length);
  const start = !(await same?.load()) && (await reader.saveStart(shouldStop));
  if (!start) return;
  const state = await new Blob([...features.values(), start] as BlobPart[]).arrayBuffer();
  await stored.add(items, new Uint8Array(state), covered, since);
}
