import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST, ROOT } from '../../scripts/paths.js';
import { codeIn } from '../guide/pages.js';
import { run } from '../package/install.js';
import { expect, granitePath, test } from './fixtures.js';

test("the README's example asks its question and makes its booking, in Node with Granite", async () => {
  const built = (name) => JSON.stringify(pathToFileURL(join(DIST, name)));
  const program = codeIn('../README.md', 'toolmask', 'ts')
    .replace("'toolmask'", built('node.js'))
    .replace("'toolmask/fields'", built('fields.js'))
    .replace(/'ibm-granite[^']+'/, `${JSON.stringify(await granitePath())}, { device: 'cpu' }`);
  const tomorrow = new Date();
  tomorrow.setDate(tomorrow.getDate() + 1);
  expect(await run(ROOT, process.execPath, '--input-type=module', '--eval', program)).toBe(
    `At what time?\nBooked: Rosa Marić, ${tomorrow.toLocaleDateString('sv')} at 19:00.\n`,
  );
});
