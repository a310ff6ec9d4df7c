import * as z from 'zod/mini';

export const PRIORITIES = ['low', 'normal', 'high'] as const;

export const taskSchema = z.object({ title: z.string(), priority: z.enum(PRIORITIES), done: z.boolean() });

/** A task is known by its title, which a small model repeats far more reliably than an id. */
export type Task = z.infer<typeof taskSchema>;
