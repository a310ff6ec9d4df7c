import { createBuilder } from 'vite';
import { ROOT } from './paths.js';

/** Builds the library's JavaScript and wasm, without its type declarations. */
export default async function buildLibrary(): Promise<void> {
  const builder = await createBuilder({ root: ROOT, logLevel: 'warn' });
  await builder.buildApp();
}
