import * as z from 'zod/mini';

export const PRIORITIES = ['low', 'normal', 'high'] as const;

/** A task as it is stored. Those of releases 1.0 and 2.0 have no `id`. */
export const storedTask = z.object({
  id: z.optional(z.string()),
  title: z.string(),
  priority: z.enum(PRIORITIES),
  done: z.boolean(),
  due: z.optional(z.iso.date()),
});

export type StoredTask = z.infer<typeof storedTask>;
export type Task = StoredTask & { id: string };

/** Titles are unique, so an old task's title serves as its id. The next change stores that, and it outlives a rename. */
export const withId = (task: StoredTask): Task => ({ id: task.title, ...task });
