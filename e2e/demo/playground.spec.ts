import { expect, TITLE, test } from './fixtures.js';

test('the report follows the schema as it is edited', async ({ demo, page }) => {
  await demo.go('Playground');
  const schema = page.getByRole('textbox', { name: 'Schema' });
  for (const index of [2, 1, 0]) {
    const before = await schema.inputValue();
    await page.getByLabel('Example').selectOption({ index });
    await expect(schema).not.toHaveValue(before);
    await expect(schema).toHaveAccessibleDescription('The mask enforces every keyword.');
  }

  await schema.fill('{"properties": {"tags": {"type": "array", "uniqueItems": true}}}');
  await expect(schema).toHaveAccessibleDescription(/validator.*uniqueItems at \/properties\/tags/);
  await demo.audit();
  await schema.fill('{"type": "string", "maxlength": 3}');
  await expect(schema).toHaveAccessibleDescription(/Nothing checks these.*maxlength at the root/);
  for (const format of ['url', 'datetime']) {
    await schema.fill(JSON.stringify({ type: 'string', format }));
    await expect(schema).toHaveAccessibleDescription(/Nothing checks these.*format at the root/);
  }
  await schema.fill('{"name": "Ana", "age": 34, "tags": ["a"]}');
  await expect(schema).toHaveAccessibleDescription(/data and not a schema/);
  await schema.fill('{"order":1,"items":[{"sku":"a"}]}');
  await expect(schema).toHaveAccessibleDescription(/Nothing checks these.*order at the root.*sku at/);
  await schema.fill('{"properties": {"name": {}}, "required": ["nmae"]}');
  await expect(schema).toHaveAccessibleDescription(/Nothing checks these.*required at the root/);
  await schema.fill('{"$ref": "#/nowhere"}');
  await expect(schema).toHaveAccessibleDescription(/nowhere/);
  await schema.fill('{"type": ');
  await expect(schema).toHaveAccessibleDescription(/This is not JSON/);
});

test('with the mask the value is valid and its tokens are told apart; without it, it is not', async ({
  demo,
  page,
  reciter,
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

  await page.getByRole('textbox', { name: 'Schema' }).fill(JSON.stringify({ ...schema, maxproperties: 3 }));
  await expect(on.getByRole('status')).toHaveText('Mask on: Out of date');
  await demo.button('Generate').click();
  await expect(on.getByRole('status')).toHaveText('Mask on: Only partly checked');
  await demo.loadFile(reciter);
  await demo.go('Playground');
  await expect(on.getByRole('status')).toHaveText('Mask on: Out of date');
});

test('what the user has typed outlives its tab and a look at the examples, until it is deleted', async ({
  demo,
  page,
  context,
}) => {
  await demo.go('Playground');
  await demo.loadDefault();
  const [schema, prompt] = ['Schema', 'Prompt'].map((name) => page.getByRole('textbox', { name }));
  const example = page.getByLabel('Example');
  await schema.fill('{"type": "integer"}');
  await prompt.fill('My own words');
  await expect(example).toHaveValue('Your own 1');

  await example.selectOption('Café order');
  await prompt.fill('An edit of another example');
  await example.selectOption('Your own 1');
  await page.reload();
  await expect(schema).toHaveValue('{"type": "integer"}');
  await expect(prompt).toHaveValue('My own words');

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.getByRole('option', { name: /^Your own/ })).toHaveCount(2);
  page.once('dialog', (dialog) => dialog.accept());
  await demo.button('Delete Your own 1').click();
  await expect(other.getByRole('option', { name: /^Your own/ })).toHaveText(['Your own 2']);
});

test('a double click on Generate runs, Stop ends it, and the token limit can be changed', async ({ demo, page }) => {
  await demo.go('Playground');
  await demo.loadDefault();
  const on = page.getByRole('region', { name: 'Mask on' });
  const keys = Array.from({ length: 20 }, (_, index) => `step_${index}`);
  const schema = {
    type: 'object',
    properties: Object.fromEntries(keys.map((key) => [key, { type: 'string' }])),
    required: keys,
  };
  await page.getByRole('textbox', { name: 'Schema' }).fill(JSON.stringify(schema));

  await demo.holdEngine('writing');
  await demo.button('Generate').dblclick();
  await expect(on).toContainText('Writing');
  await demo.go('Models');
  await expect(demo.button('Run the test')).toBeDisabled();
  await demo.go('Playground');
  await demo.button('Stop').click();
  await expect(page.getByRole('region', { name: 'Mask off' })).toContainText('Stopped');
  await demo.holdEngine();

  await demo.button('Generate').click();
  await expect(on).toContainText(/Valid.*[2-9]\d\d tokens/s);
  await page.getByLabel('Token limit').selectOption('100');
  await demo.button('Generate').click();
  await expect(on).toContainText(/Cut off.*limit of 100 tokens/s);
});
