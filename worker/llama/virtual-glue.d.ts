/** Made by `enginePlugin`, from wllama's two Emscripten scripts. */
declare module 'virtual:glue' {
  export const GLUES: import('./glue.js').Glues;
  /** A hash of each build's wasm file, as toolmask has made it. */
  export const WASM_HASHES: Readonly<Record<import('./abi.js').Build, string>>;
}
