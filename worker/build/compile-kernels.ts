import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { CACHE } from '../../scripts/paths.js';
import { KERNELS_ADDRESS } from '../kernels/install.js';

const SOURCES = join(import.meta.dirname, '../kernels');
const COMPILER_VERSION: string = createRequire(import.meta.url)('../../package.json').devDependencies['@yowasp/clang'];

interface KernelTarget {
  /** Whether pointers have 64 bits. */
  readonly wide: boolean;
  readonly relaxed: boolean;
  /** The first free slot of llama.cpp's function table. */
  readonly tableBase: number;
}

/** The kernels as a small wasm module that works in llama.cpp's memory. The result is cached, since clang is slow. */
export async function compileKernels(target: KernelTarget): Promise<Uint8Array> {
  const names = (await readdir(SOURCES)).filter((name) => /\.[ch]$/.test(name)).sort();
  const files = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(join(SOURCES, name), 'utf8')])),
  );
  const command = commandFor(target);
  const key = createHash('sha256')
    .update(JSON.stringify([COMPILER_VERSION, command, files]))
    .digest('hex');
  const path = join(CACHE, 'kernels', `${key}.wasm`);
  if (!existsSync(path)) {
    // This is clang itself compiled to wasm, so the build needs nothing but npm packages.
    const { commands, runLLVM } = await import('@yowasp/clang');
    // Loading it first keeps it from printing its progress.
    await runLLVM(undefined, {}, { fetchProgress() {} });
    const output = await commands.clang(command, files);
    const partial = `${path}.${randomUUID()}`;
    await mkdir(join(CACHE, 'kernels'), { recursive: true });
    await writeFile(partial, output?.['kernels.wasm'] as Uint8Array);
    await rename(partial, path);
  }
  return readFile(path);
}

function commandFor({ wide, relaxed, tableBase }: KernelTarget): string[] {
  // Safari 16.4 has each of these features.
  const features = ['simd128', 'atomics', 'bulk-memory', 'sign-ext', ...(relaxed ? ['relaxed-simd'] : [])];
  const linking = ['no-entry', 'import-memory', 'import-table', 'export=KERNELS', 'allow-undefined'];
  const placement = [`global-base=${KERNELS_ADDRESS}`, `table-base=${tableBase}`, 'no-stack-first'];
  return [
    ...['kernels.c', '-o', 'kernels.wasm', `--target=wasm${wide ? 64 : 32}`, '-mcpu=mvp'],
    ...features.map((feature) => `-m${feature}`),
    ...['-std=gnu23', '-O2', '-ffreestanding', '-nostdlib', '-fno-strict-aliasing', '-ffp-contract=off'],
    // Without strength reduction, addresses keep their constant offsets, which cost no instruction.
    ...['-mllvm', '-disable-lsr'],
    // The threads would all share one stack in memory, so no function may use it.
    ...['-Wall', '-Werror', '-Wframe-larger-than=0', '-Wno-pass-failed'],
    ...[...linking, ...placement, 'shared-memory', `max-memory=${2 ** 32}`].map((option) => `-Wl,--${option}`),
  ];
}
