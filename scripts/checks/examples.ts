// Writes each ```ts and ```tsx block of the README and the docs to a module of its own, and type-checks them all.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CACHE, ROOT } from '../paths.js';

const FOLDER = join(CACHE, 'examples');
const TSCONFIG = {
  extends: join(ROOT, 'tsconfig.tools.json'),
  compilerOptions: { jsx: 'react-jsx', moduleDetection: 'force', noUnusedLocals: false, noUnusedParameters: false },
  include: ['.', join(ROOT, 'worker/**/*.d.ts')],
};

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
writeFileSync(join(FOLDER, 'tsconfig.json'), JSON.stringify(TSCONFIG));

const pages = ['README.md', ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => `docs/${name}`)];
let count = 0;
for (const page of pages.filter((name) => name.endsWith('.md'))) {
  const markdown = readFileSync(join(ROOT, page), 'utf8');
  for (const { 1: extension, 2: code, index } of markdown.matchAll(/^ *```(tsx?)\r?\n(.*?)^ *```/gms)) {
    // Blank lines in front make the compiler's line numbers the page's.
    const line = markdown.slice(0, index).split('\n').length;
    writeFileSync(join(FOLDER, `${basename(page, '.md')}-${line}.${extension}`), '\n'.repeat(line) + code);
    count++;
  }
}
if (count === 0) throw new Error('No examples were found.');

console.log(`Type-checking ${count} examples.`);
const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
process.exitCode = spawnSync(process.execPath, [tsc, '--project', FOLDER], { stdio: 'inherit' }).status ?? 1;
