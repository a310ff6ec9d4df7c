// The script of the packed folder. Beside it are Dawn, one build's Emscripten script, and its wasm with untouched shaders.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findGpu } from '../../src/node/find-gpu.js';
import { editShaders } from '../../worker/build/edit-shaders.js';
import { SHADER_EDITS } from '../../worker/build/shader-edits.js';
import type { Glue } from '../../worker/llama/glue.js';
import { chooseBuild } from '../../worker/load/environment.js';
import { graniteShape } from './granite-shape.js';
import { measure } from './measure.js';
import { readOptions, report } from './report.js';

const here = import.meta.dirname;
const settings = readOptions();
process.env.TOOLMASK_WEBGPU = join(here, 'dawn.node');
Object.defineProperty(globalThis, 'navigator', { value: { gpu: findGpu() } });

const require = createRequire(import.meta.url);
const start: Glue = require(join(here, 'glue.cjs'));
const glue: Glue = (scope) => start({ ...scope, require, __dirname: here });
const wasm = readFileSync(join(here, 'untouched.wasm'));
const module = await WebAssembly.compile(editShaders(wasm, SHADER_EDITS) as BufferSource);
const weights = Buffer.concat([...graniteShape(settings.layers)]);
const options = { build: chooseBuild(), glue, module, threads: 1 };
const results = await measure(options, await WebAssembly.compile(wasm), weights, settings);
// Dawn would keep the process alive.
process.exit(report(results) ? 0 : 1);
