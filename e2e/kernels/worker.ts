// A worker that starts llama.cpp with no model, and checks the kernels. Its further threads run this script too.
import { startHelperThread } from '../../worker/llama/helper-thread.js';
import { Runtime } from '../../worker/llama/runtime.js';
import { createGraphs } from './graph.js';
import { checkKernels } from './properties.js';

const THREADS = 4;

class Thread extends Worker {
  constructor() {
    super(location.href, { type: 'module', name: 'em-pthread' });
  }
}

export async function start(glue, { build, wasmUrl, relaxed }) {
  // This is how a browser without relaxed SIMD answers.
  if (!relaxed) WebAssembly.validate = () => false;
  if (self.name) return startHelperThread(glue);
  try {
    const module = await WebAssembly.compileStreaming(fetch(wasmUrl));
    const runtime = await Runtime.start({ build, glue, module, threads: THREADS, Thread });
    postMessage(await checkKernels(createGraphs(runtime), THREADS));
  } catch (error) {
    postMessage(String(error));
  }
}
