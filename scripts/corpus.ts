import { resolve } from 'node:path';

export const NO_CORPUS = 'TOOLMASK_CORPUS does not name the folder of outside test data';

/** A path inside the outside test data (schemas, templates, questions), if this machine has it. */
export function corpusPath(...segments: string[]): string | undefined {
  const root = process.env.TOOLMASK_CORPUS;
  return root ? resolve(root, ...segments) : undefined;
}
