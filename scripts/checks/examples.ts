// Checks the README and the docs. Each link must lead somewhere, and each ```ts and ```tsx block must compile as a module
// of its own.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, ROOT } from '../paths.js';
import { brokenLinks } from './links.js';
import { lineAt, readPages } from './pages.js';

const FOLDER = join(CACHE, 'examples');
const TSCONFIG = {
  extends: join(ROOT, 'tsconfig.tools.json'),
  compilerOptions: { jsx: 'react-jsx', moduleDetection: 'force', noUnusedLocals: false, noUnusedParameters: false },
  include: ['.', join(ROOT, 'worker/**/*.d.ts')],
};

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
writeFileSync(join(FOLDER, 'tsconfig.json'), JSON.stringify(TSCONFIG));

const pages = readPages();
const broken = brokenLinks(pages);
for (const problem of broken) console.error(problem);

let count = 0;
for (const { path, markdown } of pages) {
  for (const { 1: extension, 2: code, index } of markdown.matchAll(/^ *```(tsx?)\r?\n(.*?)^ *```/gms)) {
    // Blank lines in front make the compiler's line numbers the page's.
    const line = lineAt(markdown, index);
    const name = path.replace(/\W/g, '-');
    writeFileSync(join(FOLDER, `${name}-${line}.${extension}`), '\n'.repeat(line) + code);
    count++;
  }
}
if (count === 0) throw new Error('No examples were found.');

console.log(`Type-checking ${count} examples.`);
const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
const { status } = spawnSync(process.execPath, [tsc, '--project', FOLDER], { stdio: 'inherit' });
process.exitCode = status === 0 && broken.length === 0 ? 0 : 1;
