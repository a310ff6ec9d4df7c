import { computed, signal } from '@preact/signals';
import * as z from 'zod/mini';
import { keptInTab } from '../storage/kept-in-tab.js';
import { openSaved } from '../storage/saved.js';
import { EXAMPLES, layOut } from './examples.js';

const draftSchema = z.object({ name: z.string(), schema: z.string(), prompt: z.string() });
export type Draft = z.infer<typeof draftSchema>;

const examples: Draft[] = EXAMPLES.map((example) => ({ ...example, schema: layOut(example.schema) }));

const saved = await openSaved<readonly Draft[]>('schemas', z.array(draftSchema), []);
/** What the editor shows cannot wait for the disk, so each change is made here first. */
const own = signal(saved.current.value);
saved.onChangeElsewhere = (list) => (own.value = list);

// Release 2.0 kept the user's drafts in the tab, as `own`.
const kept = keptInTab('playground', z.object({ shown: z.string(), own: z.optional(z.array(draftSchema)) }), {
  shown: '',
});
for (const { name, ...content } of kept.value.own ?? []) {
  const isTaken = own.value.some((other) => other.name === name);
  change((list) => [...list, { name: isTaken ? newName(list) : name, ...content }]);
}
show(kept.value.shown);

/** The examples, and then what the user has made of them. */
export const drafts = computed(() => [...examples, ...own.value]);
export const draft = computed(() => drafts.value.find(({ name }) => name === kept.value.shown) ?? examples[0]);
export const isOwn = (one: Draft): boolean => !examples.includes(one);

export function show(name: string): void {
  kept.value = { shown: name };
}

/** An edit of an example starts a draft of the user's own, so that neither replaces the other. */
export function edit(changes: Partial<Omit<Draft, 'name'>>): void {
  const after = { ...draft.value, ...changes, ...(!isOwn(draft.value) && { name: newName(own.value) }) };
  change((list) => {
    const index = list.findIndex(({ name }) => name === after.name);
    return index < 0 ? [...list, after] : list.with(index, after);
  });
  show(after.name);
}

export function removeDraft(): void {
  const { name } = draft.value;
  if (confirm(`Delete “${name}”?`)) change((list) => list.filter((other) => other.name !== name));
}

function change(apply: (list: readonly Draft[]) => readonly Draft[]): void {
  own.value = apply(own.value);
  void saved.change(apply);
}

function newName(list: readonly Draft[]): string {
  return `Your own ${1 + Math.max(0, ...list.map(({ name }) => Number(name.split(' ').at(-1)) || 0))}`;
}
