import { randomUUID } from 'node:crypto';
import { BUILDS, readPinnedWasm } from '../../worker/build/plugin.js';
import { prepareWasm } from '../../worker/build/prepare-wasm.js';
import type { ShaderEdit } from '../../worker/build/shader-edits.js';
import type { Site } from './site.js';

/** Serves the default build's wasm, and gives its path. With no edits, it has llama.cpp's own shaders. */
export async function serveWasm(site: Site, shaderEdits?: readonly ShaderEdit[]): Promise<string> {
  const wasm = await prepareWasm(await readPinnedWasm(BUILDS.default), shaderEdits);
  const path = `/${randomUUID()}.wasm`;
  site.route(path, (_, response) => response.writeHead(200, { 'Content-Type': 'application/wasm' }).end(wasm));
  return path;
}
