import { launchOptions } from '../../scripts/browser.js';
import { expect, test } from './fixtures.js';

const browserPath = process.env.WEBGPU_CHROMIUM_PATH || undefined;
test.skip(!browserPath, 'Set WEBGPU_CHROMIUM_PATH to a Chromium whose WebGPU adapter has shader-f16.');
test.use({
  launchOptions: async ({ launchOptions: { args } }, use) => use({ ...launchOptions(browserPath), args }),
});

test('the speed test measures WebGPU beside the CPU', { tag: '@slow' }, async ({ demo, page }) => {
  await demo.loadDefault();
  await demo.go('Models');
  await demo.button('Run the test').click();
  await demo.button('Copy').waitFor();
  await expect(page.getByRole('main')).toContainText(
    /WebGPU\s+Engine: [1-9]\d* layers?.*\s+Reading: [\d.]+ tokens\/s.*\s+Writing: [\d.]+ tokens\/s.*\s+A whole call: [\d.]+ s/,
  );
});
