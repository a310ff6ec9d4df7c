/** Every limit. Input past one gets a `limit-exceeded` error, unless its comment says otherwise. */
export const LIMITS = {
  /** Tools in one plan. */
  tools: 1024,
  /** Characters in a tool's name. */
  toolName: 256,
  /** Nesting of a value that the reader or the validator takes. */
  valueDepth: 256,
  /** Characters in a chat template. */
  templateLength: 1_000_000,
  /** Bytes in one token. */
  tokenBytes: 1024,
} as const;
