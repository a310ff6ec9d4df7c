import { execFileSync } from 'node:child_process';
import { copyFile, mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build as bundle } from 'vite';
import { CACHE, ROOT } from '../../scripts/paths.js';
import { BUILDS, glueSource, readPinnedWasm } from '../../worker/build/plugin.js';
import { prepareWasm } from '../../worker/build/prepare-wasm.js';
import { chooseBuild } from '../../worker/load/environment.js';

const MOST_BYTES = 50e6;
const ARCHIVE = 'files.tar.gz';
const RUN = `#!/bin/sh
# toolmask's GPU benchmark, for Linux on x64 with a Vulkan driver. It makes its weights in memory, and needs no network.
set -eu
files=$(mktemp -d "\${TMPDIR:-/tmp}/toolmask-gpu.XXXXXX")
trap 'rm -rf "$files"' EXIT
trap exit INT TERM
tar -xzf "$(dirname "$0")/${ARCHIVE}" -C "$files"
"$files/node" --expose-gc "$files/bench.mjs" "$@"
`;

/** Writes a folder that runs the benchmark with this Node and Dawn, on a machine that has neither. */
export async function pack(): Promise<void> {
  if (`${process.platform}-${process.arch}` !== 'linux-x64')
    throw new Error('--pack copies this Node, so run it on Linux x64.');
  const folder = join(CACHE, 'gpu-bench');
  const files = join(folder, 'files');
  await rm(folder, { recursive: true, force: true });
  await mkdir(files, { recursive: true });

  await bundle({
    configFile: false,
    root: ROOT,
    publicDir: false,
    logLevel: 'warn',
    ssr: { noExternal: true },
    build: {
      ssr: join(import.meta.dirname, 'standalone.ts'),
      outDir: files,
      rolldownOptions: { output: { entryFileNames: 'bench.mjs' } },
    },
  });
  const build = BUILDS[chooseBuild()];
  await writeFile(join(files, 'glue.cjs'), `module.exports = ${await glueSource(build.glue)}`);
  await writeFile(join(files, 'untouched.wasm'), await prepareWasm(await readPinnedWasm(build), []));
  await copyFile(process.execPath, join(files, 'node'));
  await copyFile(join(ROOT, 'node_modules/webgpu/dist/linux-x64/dawn.node'), join(files, 'dawn.node'));
  execFileSync('tar', ['-czf', join(folder, ARCHIVE), '-C', files, '.']);
  await rm(files, { recursive: true });
  await writeFile(join(folder, 'run'), RUN, { mode: 0o755 });

  const { size } = await stat(join(folder, ARCHIVE));
  console.log(`Copy ${folder} (${Math.ceil(size / 1e6)} MB) to a machine with a GPU, and start \`run\` in it.`);
  if (size >= MOST_BYTES) throw new Error(`The folder should be under ${MOST_BYTES / 1e6} MB.`);
}
