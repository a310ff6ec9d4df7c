/** Made by `enginePlugin`, from wllama's two Emscripten scripts. */
declare module 'virtual:glue' {
  export const GLUES: import('./glue.js').Glues;
}
