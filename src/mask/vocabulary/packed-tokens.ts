/** Tokens' bytes, end to end. Token `id` runs from `offsets[id]` up to `offsets[id + 1]`. */
export interface PackedTokens {
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
}

export function pack(tokens: readonly Uint8Array[]): PackedTokens {
  const offsets = offsetsOf(tokens);
  return { offsets, bytes: join(tokens, offsets[tokens.length]) };
}

function offsetsOf(tokens: readonly Uint8Array[]): Int32Array {
  const offsets = new Int32Array(tokens.length + 1);
  for (let id = 0; id < tokens.length; id++) offsets[id + 1] = offsets[id] + tokens[id].length;
  return offsets;
}

/** Tokens are so short that copying them in a loop is quicker than calling `set`. */
function join(tokens: readonly Uint8Array[], length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let id = 0, to = 0; id < tokens.length; id++) {
    const token = tokens[id];
    for (let at = 0; at < token.length; at++) bytes[to++] = token[at];
  }
  return bytes;
}
