/** Made by `enginePlugin`. A build's glue followed by the hook is the script of the engine thread. */
declare module 'virtual:engine-scripts' {
  export const GLUE: Record<'default' | 'compat', string>;
  export const HOOK: string;
}
