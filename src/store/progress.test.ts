import { afterEach, expect, test, vi } from 'vitest';
import { throttleProgress } from './progress.js';

afterEach(() => vi.useRealTimers());

test("a burst is thinned to each phase's first and last report, and the last comes with no further one", () => {
  vi.useFakeTimers();
  const seen = [];
  const { report } = throttleProgress(({ phase, loaded }) => seen.push(`${phase} ${loaded}`));
  for (const phase of ['download', 'verify']) {
    for (let loaded = 0; loaded <= 100; loaded++) report({ phase, loaded, total: 100 });
  }
  vi.runAllTimers();
  expect(seen).toEqual(['download 0', 'download 100', 'verify 0', 'verify 100']);
});
