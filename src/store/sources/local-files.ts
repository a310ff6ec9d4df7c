import { messageOf, ToolmaskError } from '../../errors.js';
import { platform } from '../platform.js';
import { shardPaths } from './shards.js';

/** The parts of a model that lies on the disk. They are read where they are, and never stored. */
export async function openLocalFiles(url: string): Promise<Blob[]> {
  try {
    return await Promise.all(shardPaths(url).map((part) => platform.openFile?.(part) as Promise<Blob>));
  } catch (cause) {
    const advice = 'Give the path of a .gguf file, a URL, or a hub id such as "owner/repo:Q8_0".';
    throw new ToolmaskError('model-not-found', `The model's file does not open (${messageOf(cause)}). ${advice}`, {
      cause,
    });
  }
}
