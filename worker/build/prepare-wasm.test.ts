import { expect, test } from 'vitest';
import { BUILDS, readPackageFile } from './plugin.js';
import { prepareWasm } from './prepare-wasm.js';
import { readSections, SECTION, writeSections } from './wasm-binary.js';

test.each([
  ['default', { apply: 5710, accept: 5709, tokenize: 7405 }],
  ['compat', { apply: 8823, accept: 8822, tokenize: 11_722 }],
])('finds the slots of the %s build, and changes only its table and its code', async (build, slots) => {
  const original = await readPackageFile(BUILDS[build].wasm);
  const prepared = await prepareWasm(original);
  expect(prepared.slots).toEqual(slots);
  const before = readSections(original);
  const changed = readSections(prepared.wasm).filter(({ body }, index) => Buffer.compare(body, before[index].body));
  expect(changed.map(({ id }) => id)).toEqual([SECTION.function, SECTION.table, SECTION.element, SECTION.code]);
});

test('a wasm without names stops the build', async () => {
  const original = await readPackageFile(BUILDS.default.wasm);
  const stripped = writeSections(
    original,
    readSections(original).filter(({ id }) => id !== SECTION.custom),
  );
  await expect(prepareWasm(stripped)).rejects.toThrow(/name section/);
});
