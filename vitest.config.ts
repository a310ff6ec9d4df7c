import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['{src,worker,scripts,demo,bench}/**/*.test.ts'], testTimeout: 120_000 },
});
