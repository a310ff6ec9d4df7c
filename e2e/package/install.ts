import { execFile } from 'node:child_process';
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { DIST, ROOT } from '../../scripts/paths.js';

/** The environment of a user's shell: nothing from the npm script or the build that started the tests. */
const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|TOOLMASK_|FORCE_COLOR$|NODE_ENV$|NODE_OPTIONS$)/.test(name)),
);

/** Runs a command to its end and gives its output, which is also in the error if it fails. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, {
    cwd,
    env: { ...USER_ENV, NEXT_TELEMETRY_DISABLED: '1' },
  }).catch((error) => {
    throw new Error(stripVTControlCharacters(`${error.message}\n${error.stdout}`));
  });
  return stdout;
}

/** A new folder outside the checkout, with the sources of a small app and nothing installed. */
export async function createApp(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'toolmask-app-'));
  await cp(join(import.meta.dirname, 'app'), folder, { recursive: true });
  await writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  return folder;
}

/**
 * Packs the library that the tests have built, and gives the path of the tarball. `npm pack` in the checkout would build
 * it again, and empty the folder that other tests are serving.
 */
export async function pack(folder: string): Promise<string> {
  const copy = join(folder, 'packed');
  const { scripts: _, ...manifest } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
  for (const path of [...manifest.files, 'README.md', 'LICENSE']) {
    await cp(path === 'dist' ? DIST : join(ROOT, path), join(copy, path), { recursive: true });
  }
  await writeFile(join(copy, 'package.json'), JSON.stringify(manifest));
  await run(ROOT, 'npx', '--no', '--', 'tsc', '-p', 'tsconfig.build.json', '--outDir', join(copy, 'dist/types'));
  await run(copy, 'npm', 'pack', '--pack-destination', folder);
  await rm(copy, { recursive: true });
  return join(folder, (await readdir(folder)).filter((name) => name.endsWith('.tgz'))[0]);
}

export function install(app: string, ...what: string[]): Promise<string> {
  return run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...what);
}

/** A new app with the tarball installed from this checkout alone, which needs no network. */
export async function createOfflineApp(): Promise<{ app: string; tarball: string }> {
  const app = await createApp();
  const tarball = await pack(app);
  const dependency = join(ROOT, 'node_modules/@standard-schema/spec');
  await install(app, '--offline', '--install-links', '--ignore-scripts', tarball, dependency);
  return { app, tarball };
}
