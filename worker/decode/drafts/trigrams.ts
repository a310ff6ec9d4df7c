/** Every run of three characters. They show a word under another ending, and in a script that has no spaces. */
export function trigramsOf(text: string): string[] {
  const words = ` ${text} `.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ');
  return Array.from({ length: Math.max(words.length - 2, 0) }, (_, at) => words.slice(at, at + 3));
}

/** How many of a text's trigrams are among these, from 0 to 1. */
export function shareIn(trigrams: ReadonlySet<string>, text: string): number {
  const own = trigramsOf(text);
  return own.filter((trigram) => trigrams.has(trigram)).length / Math.max(own.length, 1);
}
