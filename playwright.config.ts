import { defineConfig } from '@playwright/test';
import { launchOptions } from './scripts/browser.js';

const REAL_MODEL = ['**/e2e/real-model/*.spec.ts', '**/*real-model*.spec.ts'];
const BUNDLERS = '**/package/bundlers.spec.ts';
// Besides what is tagged, the demo's side pages are slow: their tests wait for downloads, stalls and service workers.
const SLOW = [/@slow/, /demo[\\/](models|local-copy|offline|playground)\.spec/];

// A model on threads uses every core that it can get, so only the quick tests, which seldom have any, run two at a time.
const ONE_AT_A_TIME = { workers: 1, timeout: 600_000 };

const launch = launchOptions();
// To optimise llama.cpp takes longer than a tiny model runs, so V8 is told to do it only for code that is very hot.
// These tests need no GPU, and an emulated one draws a page more slowly than plain software does.
const QUICK_TO_START = {
  ...launch,
  args: [...(launch.args ?? []), '--js-flags=--wasm-tiering-budget=500000000', '--disable-gpu'],
};

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './scripts/build-library.ts',
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { launchOptions: launch },
  projects: [
    {
      name: 'browser',
      testIgnore: [...REAL_MODEL, BUNDLERS],
      grepInvert: SLOW,
      use: { launchOptions: QUICK_TO_START },
    },
    { name: 'slow', testIgnore: [...REAL_MODEL, BUNDLERS], grep: SLOW, ...ONE_AT_A_TIME },
    { name: 'real-model', testMatch: REAL_MODEL, ...ONE_AT_A_TIME },
    { name: 'bundlers', testMatch: BUNDLERS, ...ONE_AT_A_TIME },
  ],
});
