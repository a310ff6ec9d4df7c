import { computed, signal } from '@preact/signals';

const jobs = signal(0);

/** Whether the assistant or the playground has the model at work. */
export const isWorking = computed(() => jobs.value > 0);

export function countAsWork<T>(job: Promise<T>): Promise<T> {
  jobs.value = jobs.peek() + 1;
  return job.finally(() => jobs.value--);
}
