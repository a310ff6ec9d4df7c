import { expect, ramblingModel, TITLE, test } from './demo/fixtures.js';

test('the report follows the schema as it is edited', async ({ demo, page }) => {
  await demo.go('Playground');
  const schema = page.getByRole('textbox', { name: 'Schema' });
  for (const index of [2, 1, 0]) {
    const before = await schema.inputValue();
    await page.getByLabel('Example').selectOption({ index });
    await expect(schema).not.toHaveValue(before);
    await expect(schema).toHaveAccessibleDescription('The mask enforces every keyword.');
  }
  await demo.audit();

  await schema.fill('{"properties": {"tags": {"type": "array", "uniqueItems": true}}}');
  await expect(schema).toHaveAccessibleDescription(/validator.*uniqueItems at \/properties\/tags/);
  await demo.audit();
  await schema.fill('{"$ref": "#/nowhere"}');
  await expect(schema).toHaveAccessibleDescription(/nowhere/);
  await schema.fill('{"type": ');
  await expect(schema).toHaveAccessibleDescription(/This is not JSON/);
  await demo.audit();
});

test('with the mask the value is valid and its tokens are told apart; without it, it is not', async ({
  demo,
  page,
}) => {
  await demo.go('Playground');
  await demo.loadDefault();
  const schema = {
    type: 'object',
    properties: { chore_of_the_day: { type: 'string' } },
    required: ['chore_of_the_day'],
  };
  await page.getByRole('textbox', { name: 'Schema' }).fill(JSON.stringify(schema));
  await demo.button('Generate').click();

  const [on, off] = ['Mask on', 'Mask off'].map((name) => page.getByRole('region', { name }));
  await expect(on.getByRole('status')).toHaveText('Mask on: Valid');
  await expect(off.getByRole('status')).toHaveText('Mask off: Invalid');
  const tokens = await on.getByTitle(/./).allTextContents();
  expect(tokens.pop()).toBe('end');
  expect(JSON.parse(tokens.join(''))).toEqual({ chore_of_the_day: TITLE });
  await expect(on.getByTitle(/^forced/)).not.toHaveCount(0);
  await expect(on.getByTitle(/^corrected/).filter({ hasText: 'Water' })).toBeVisible();
  await expect(on.getByTitle(/^free/).filter({ hasText: '<b>plants</b>' })).toBeVisible();
  await expect(off).toContainText('5 tokens: 5 free');
  await expect(page.locator('main').locator('b, img')).toHaveCount(0);
  await demo.audit();
});

test('Stop ends the comparison', async ({ demo, page }) => {
  await demo.loadFile(await ramblingModel());
  await demo.go('Playground');
  await page.getByRole('textbox', { name: 'Schema' }).fill('{"type": "string", "minLength": 5000}');
  await demo.button('Generate').click();
  await demo.button('Stop').click();
  await expect(page.getByRole('region', { name: 'Mask off' })).toContainText('Stopped');
  await expect(demo.button('Generate')).toBeEnabled();
});
