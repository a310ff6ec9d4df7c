// A worker that starts llama.cpp with no model, and runs a job on it. Its further threads run this script too.
import type { Glue } from '../../worker/llama/glue.js';
import { startHelperThread } from '../../worker/llama/helper-thread.js';
import { Runtime, type RuntimeOptions } from '../../worker/llama/runtime.js';
import type { BareEngine } from './bare-engine.js';

class Thread extends Worker {
  constructor() {
    super(location.href, { type: 'module', name: 'em-pthread' });
  }
}

export async function start(
  glue: Glue,
  engine: BareEngine,
  job: (runtime: Runtime | RuntimeOptions) => unknown,
): Promise<void> {
  const { build, wasmUrl, threads, relaxed = true } = engine;
  // This is how a browser without relaxed SIMD answers.
  if (!relaxed) WebAssembly.validate = () => false;
  if (self.name) return startHelperThread(glue);
  try {
    const module = await WebAssembly.compileStreaming(fetch(wasmUrl));
    const options = { build, glue, module, threads, Thread };
    postMessage({ result: await job(engine.startsItself ? options : await Runtime.start(options)) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
}
