import { defineConfig } from '@playwright/test';
import { launchOptions } from './scripts/browser.js';

const REAL_MODEL = ['**/e2e/real-model/*.spec.ts', '**/*real-model*.spec.ts'];
const BUNDLERS = '**/package/bundlers.spec.ts';

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './scripts/build-library.ts',
  // A model uses every core that it can get.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { launchOptions: launchOptions() },
  projects: [
    { name: 'browser', testIgnore: [...REAL_MODEL, BUNDLERS] },
    { name: 'real-model', testMatch: REAL_MODEL, timeout: 600_000 },
    { name: 'bundlers', testMatch: BUNDLERS, timeout: 600_000 },
  ],
});
