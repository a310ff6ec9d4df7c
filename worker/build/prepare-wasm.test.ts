import { expect, test } from 'vitest';
import { exportName, FUNCTIONS } from '../llama/abi.js';
import { BUILDS, readPackageFile } from './plugin.js';
import { prepareWasm } from './prepare-wasm.js';
import { readSections, SECTION, writeSections } from './wasm-binary.js';

test.each(['default', 'compat'])('exports every function that the worker calls from the %s build', async (build) => {
  const exported = readSections(await prepareWasm(await readPackageFile(BUILDS[build].wasm))).find(
    ({ id }) => id === SECTION.export,
  );
  const names = Buffer.from(exported.body).toString('latin1');
  expect(Object.keys(FUNCTIONS).filter((name) => !names.includes(exportName(name)))).toEqual([]);
});

test('a wasm without names stops the build', async () => {
  const original = await readPackageFile(BUILDS.default.wasm);
  const stripped = writeSections(
    original,
    readSections(original).filter(({ id }) => id !== SECTION.custom),
  );
  await expect(prepareWasm(stripped)).rejects.toThrow(/name section/);
});
