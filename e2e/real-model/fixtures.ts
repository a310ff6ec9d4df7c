import type { JSHandle } from '@playwright/test';
import type { Model } from 'toolmask';
import { ModelUnavailableError, realModel } from '../../scripts/models/index.js';
import { test as base, expect } from '../engine/fixtures.js';

export { expect };

/** Granite 4.0 350M was trained on tools, and SmolLM2-135M was not. Each loads once, on one thread. */
export const test = base.extend<{ granite: JSHandle<Model>; smollm: JSHandle<Model> }>({
  async granite({ sharedModel }, use) {
    await use(await sharedModel(await granitePath()));
  },
  async smollm({ sharedModel }, use) {
    await use(await sharedModel(await realModel('SmolLM2-135M')));
  },
});

/** Skips the test where the hub, or its mirror, does not serve the model. In CI that is a failure. */
export function granitePath(): Promise<string> {
  return realModel('Granite-4.0-350M').catch((error) => {
    test.skip(!process.env.CI && error instanceof ModelUnavailableError, error.message);
    throw error;
  });
}

export function printTranscript(messages): void {
  for (const { role, content, tool_calls = [] } of messages) {
    console.log(`${role}:`, content ?? '', ...tool_calls.map((call) => call.function.name + call.function.arguments));
  }
}
