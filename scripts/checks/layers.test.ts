import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../paths.js';
import { importCycles, importFaults, isTestCode } from './layers.js';

const sources = new Map(
  ['src', 'worker', 'demo']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => /\.tsx?$/.test(path) && !isTestCode(path))
    .map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]),
);

test('every import in the library and the demo runs the right way', () => {
  expect(sources.has('src/errors.ts')).toBe(true);
  expect([...sources].flatMap(([path, source]) => importFaults(path, source))).toEqual([]);
});

test('no file of the library or the demo imports itself by way of others', () => {
  expect(importCycles(sources)).toEqual([]);
});

test.each([
  ["import { a } from '../a.js'", ['x/a.ts → x/b.tsx → x/y/c.ts → x/a.ts']],
  ["export * from '../b.js'", ['x/b.tsx → x/y/c.ts → x/b.tsx']],
  ["import type { A } from '../a.js'", []],
])('the cycles that are closed by `%s` are found', (source, cycles) => {
  const files = { 'x/a.ts': "import './b.js'; import './y/c.js'", 'x/b.tsx': "import './y/c.js'", 'x/y/c.ts': source };
  expect(importCycles(new Map(Object.entries(files)))).toEqual(cycles);
});

test.each([
  ['src/mask/a.ts', "import type { A } from '../schema/a.js'", 'not in an earlier layer'],
  ['src/plan/a.ts', "export * from '../run/a.js'", 'not in an earlier layer'],
  ['src/run/a.ts', "await import('../store/a.js')", 'not in an earlier layer'],
  ['src/run/a.ts', "export { a } from '../../scripts/a.js'", 'not in an earlier layer'],
  ['src/run/a.ts', "import { wrap } from 'comlink'", 'knows no worker'],
  ['src/model/a.ts', "import { Wllama } from '@wllama/wllama'", 'only worker/'],
  ['src/model/a.ts', "import { type A } from '../../worker/a.js'", "worker's types"],
  ['src/plan/a.ts', "import { a } from '../mask/testing/a.js'", 'test code'],
  ['src/plan/a.ts', "import { a } from './b'", 'ends in .js'],
  ['src/other/a.ts', '', 'no layer'],
  ['demo/a.tsx', "import { a } from '../src/index.js'", 'as any app does'],
])('%s may not say: %s', (path, source, fault) => {
  expect(importFaults(path, source)).toEqual([expect.stringContaining(fault)]);
});
