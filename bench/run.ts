// Runs the named benchmarks, or all, each in a process of its own. Options after the names are passed on.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const DEFAULTS = ['mask', 'engine', 'decode', 'cache', 'load'];

const given = process.argv.slice(2);
const firstOption = given.findIndex((argument) => argument.startsWith('-'));
const options = firstOption < 0 ? [] : given.splice(firstOption);
const names = given.length > 0 ? given : DEFAULTS;
const pathOf = (name: string): string => join(import.meta.dirname, `${name}.ts`);

const unknown = names.find((name) => name === 'run' || !existsSync(pathOf(name)));
if (unknown) throw new Error(`There is no benchmark called ${unknown}. Try ${DEFAULTS.join(', ')}.`);

for (const name of names) {
  console.log(`\n# ${name}\n`);
  const command = ['--expose-gc', '--import', 'tsx', pathOf(name), ...options];
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) {
    console.error(`The ${name} benchmark failed or missed a target.`);
    process.exitCode = 1;
  }
}
