/** The ending that llama.cpp's gguf-split gives each part: `-00002-of-00005.gguf`. */
const SHARD_SUFFIX = /-\d{5}-of-(?!00000)(\d{5})(\.gguf)$/i;

/** The paths of all parts, in order, given the path of any one. A file that is not split is its own only part. */
export function shardPaths(path: string): string[] {
  const count = Number(SHARD_SUFFIX.exec(path)?.[1] ?? 1);
  return Array.from({ length: count }, (_, index) => shardPath(path, index));
}

export function shardPath(path: string, index: number): string {
  return path.replace(SHARD_SUFFIX, `-${String(index + 1).padStart(5, '0')}-of-$1$2`);
}

/** A path without its part number and its extension. */
export function stemOf(path: string): string {
  return path.replace(SHARD_SUFFIX, '$2').replace(/\.gguf$/i, '');
}
