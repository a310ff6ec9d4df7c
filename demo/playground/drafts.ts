import { computed } from '@preact/signals';
import * as z from 'zod/mini';
import { keptInTab } from '../storage/kept-in-tab.js';
import { EXAMPLES, layOut } from './examples.js';

const draftSchema = z.object({ name: z.string(), schema: z.string(), prompt: z.string() });
export type Draft = z.infer<typeof draftSchema>;

const examples: Draft[] = EXAMPLES.map((example) => ({ ...example, schema: layOut(example.schema) }));

const kept = keptInTab('playground', z.object({ shown: z.string(), own: z.array(draftSchema) }), {
  shown: '',
  own: [],
});

/** The examples, and then what the user has made of them. */
export const drafts = computed(() => [...examples, ...kept.value.own]);
export const draft = computed(() => drafts.value.find(({ name }) => name === kept.value.shown) ?? examples[0]);

export function show(name: string): void {
  kept.value = { ...kept.value, shown: name };
}

/** An edit of an example starts a draft of the user's own, so that neither replaces the other. */
export function edit(change: Partial<Omit<Draft, 'name'>>): void {
  const before = draft.value;
  const { own } = kept.value;
  const index = own.indexOf(before);
  const after = { ...before, ...change, name: index < 0 ? `Your own ${own.length + 1}` : before.name };
  kept.value = { shown: after.name, own: index < 0 ? [...own, after] : own.with(index, after) };
}
