import type { Glue } from './glue.js';

/** Runs the glue in one of Emscripten's further threads. It gets the wasm and the memory in its first message. */
export function startHelperThread(glue: Glue): void {
  glue({ Module: {}, navigator: {} });
}
