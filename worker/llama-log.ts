import type { WllamaLogger } from '@wllama/wllama';
import { messageOf, ToolmaskError } from '../src/errors.js';

const KEPT_ERRORS = 6;
const OUT_OF_MEMORY =
  /failed to allocate|unable to allocate|bad_alloc|out of memory|\bOOM\b|cannot (allocate|enlarge)/i;

interface LogListeners {
  onWasmReady(): void;
  onHeaderRead(): void;
  onThreadError(error: ToolmaskError): void;
}

/** wllama tells how far a load is, where the layers are and what went wrong only in its log. */
export class LlamaLog {
  readonly logger: WllamaLogger;
  gpuLayers = 0;
  #errors: string[] = [];
  #isWasmReady = false;

  constructor({ onWasmReady, onHeaderRead, onThreadError }: LogListeners) {
    const read = (line: unknown): void => {
      if (line === 'Calling wllamaStart...') {
        this.#isWasmReady = true;
        onWasmReady();
      }
      if (String(line).includes('loaded meta data')) onHeaderRead();
      const offloaded = /offloaded (\d+)\/\d+ layers to GPU/.exec(String(line));
      if (offloaded) this.gpuLayers = Number(offloaded[1]);
    };
    this.logger = {
      debug: read,
      log: read,
      warn: read,
      error: (line) => {
        if (!(line instanceof Event)) return this.#keep(line);
        line.preventDefault();
        onThreadError(this.crash(line instanceof ErrorEvent ? line.message : 'Its thread did not start.'));
      },
    };
  }

  loadError(error: unknown, wasmUrl: string): ToolmaskError {
    const cause = this.#cause(messageOf(error));
    if (OUT_OF_MEMORY.test(cause)) {
      const advice = 'Load a smaller model or quantisation, or set a smaller `contextSize`.';
      return new ToolmaskError('model-too-large', `The model does not fit in memory. ${advice} (${cause})`);
    }
    if (!this.#isWasmReady) {
      const advice = "Serve toolmask's own copy of the file there, or set `assetsUrl` to the folder that has it.";
      return new ToolmaskError('wasm-unavailable', `${wasmUrl} did not load. ${advice} (${cause})`);
    }
    const advice = 'Use a model that llama.cpp supports, and the projector that was made for it if any.';
    return new ToolmaskError('unsupported-model', `llama.cpp cannot load this model. ${advice} (${cause})`);
  }

  crash(message: string): ToolmaskError {
    return new ToolmaskError('engine-failed', `The engine stopped. Load the model again. (${this.#cause(message)})`);
  }

  #keep(line: unknown): void {
    // wllama logs its own failure to read the reply to an action that threw. llama.cpp has logged the cause before.
    if (typeof line !== 'string' || line.startsWith('Stack trace')) return;
    this.#errors = [...this.#errors, line.trim()].slice(-KEPT_ERRORS);
  }

  #cause(fallback: string): string {
    return this.#errors.join('; ') || fallback;
  }
}
