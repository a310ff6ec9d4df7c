import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../paths.js';
import { importFaults, isTestCode } from './layers.js';

test('every import in the library and the demo runs the right way', () => {
  const paths = ['src', 'worker', 'demo']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => /\.tsx?$/.test(path) && !isTestCode(path));
  expect(paths).toContain('src/errors.ts');
  expect(paths.flatMap((path) => importFaults(path, readFileSync(join(ROOT, path), 'utf8')))).toEqual([]);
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
