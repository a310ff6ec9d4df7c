import { expect, test } from 'vitest';
import { exportName, FUNCTIONS } from '../llama/abi.js';
import { BUILDS, readPackageFile, readPinnedWasm } from './plugin.js';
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

test('a wasm of other bytes stops the build', async () => {
  await expect(readPinnedWasm({ ...BUILDS.default, wasm: BUILDS.compat.wasm })).rejects.toThrow(/pinned hash/);
});

test.each([
  ['a shader that is gone', { within: 'fn no_such_function(', replace: [] }],
  ['a line that is gone', { within: 'fn store_shmem(', replace: [['no_such_line', '']] }],
  ['a change that does not fit', { within: 'fn store_shmem(', replace: [['shmem', 'x'.repeat(1000)]] }],
])('%s stops the build', async (_, edit) => {
  await expect(prepareWasm(await readPinnedWasm(BUILDS.default), [edit])).rejects.toThrow(/shader/);
});
