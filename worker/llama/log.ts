import { messageOf, ToolmaskError } from '../../src/errors.js';

const KEPT_LINES = 6;
const OUT_OF_MEMORY =
  /failed to allocate|unable to allocate|bad_alloc|out of memory|\bOOM\b|cannot (allocate|enlarge)/i;
/** wllama labels llama.cpp's own lines. Those of ggml's assertions and of the projector have no label. */
const LABEL = /^@@([A-Z]+)@@/;
const UNLABELLED_ERROR = /error|fail|abort|timed out/i;
/** On the CPU, llama.cpp is kept from the GPU on purpose. */
const EXPECTED = /navigator\.gpu is not available/;

const GPU_BACKEND = /ggml_webgpu/;

/** However a GPU fails, the page hears that it is lost, and can then go on with the CPU. */
export function gpuFailure(problem: string): ToolmaskError {
  const advice = "Load the model again, with `device: 'cpu'` if this keeps happening.";
  return new ToolmaskError('device-lost', `${problem} ${advice}`, { cause: problem });
}

/** llama.cpp says why something failed only in its log, so the last errors are kept for our messages. */
export class ErrorLog {
  #lines: string[] = [];

  add(line: string): void {
    const label = LABEL.exec(line)?.[1];
    if (EXPECTED.test(line) || (label ? label !== 'ERROR' : !UNLABELLED_ERROR.test(line))) return;
    this.#lines = [...this.#lines, line.replace(LABEL, '').trim()].slice(-KEPT_LINES);
  }

  /** For whatever went wrong while a model, its context or its projector was set up. */
  loadError(error: unknown): ToolmaskError {
    if (error instanceof ToolmaskError && error.code !== 'engine-failed') return error;
    const cause = this.#cause(error);
    if (OUT_OF_MEMORY.test(cause)) {
      const advice = 'Load a smaller model or quantisation, or set a smaller `contextSize`.';
      return new ToolmaskError('model-too-large', `The model does not fit in memory. ${advice} (${cause})`);
    }
    const advice = 'Use a model that llama.cpp supports, and the projector that was made for it if any.';
    return new ToolmaskError('unsupported-model', `llama.cpp cannot load this model. ${advice} (${cause})`);
  }

  crash(error: unknown): ToolmaskError {
    const cause = this.#cause(error);
    if (GPU_BACKEND.test(cause)) return gpuFailure(`The GPU failed (${cause}).`);
    const message = `The engine stopped. Load the model again. (${cause})`;
    return new ToolmaskError('engine-failed', message, { cause: error });
  }

  #cause(error: unknown): string {
    return this.#lines.join('; ') || messageOf((error instanceof ToolmaskError && error.cause) || error);
  }
}
