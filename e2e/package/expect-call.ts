import { expect, type Page } from '@playwright/test';

/** The app's outcome. The model has random weights, so only the mask can have made this call. */
export function expectValidOutcome(text: string): void {
  expect(text).toMatch(/^\[/);
  expect(JSON.parse(text)).toEqual([{ room: expect.stringMatching(/^(hall|attic)$/), level: expect.any(Number) }]);
}

export async function expectMaskedCall(page: Page, appUrl: string, modelUrl: string): Promise<void> {
  await page.goto(`${appUrl}?model=${encodeURIComponent(modelUrl)}`);
  const output = page.locator('output');
  await expect(output).not.toBeEmpty({ timeout: 120_000 });
  expectValidOutcome(await output.innerText());
}
