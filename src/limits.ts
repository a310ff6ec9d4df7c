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

  /** Subschemas that one schema reaches. */
  subschemas: 200_000,
  /** Nesting of subschemas, and the length of a chain of `$ref`, `allOf` and the like. */
  schemaDepth: 256,
  /** Steps spent on merging one schema's subschemas. Past half of them, what is left of `oneOf` and `not` is reported. */
  schemaWork: 2_000_000,
  /** Alternatives that combining unions may give one value. Past them, the keyword is reported. */
  alternatives: 256,
  /** States for one pattern, or one `multipleOf`. Past them, the keyword is reported. */
  languageStates: 10_000,
  /** Steps spent on compiling one pattern. Past them, it is reported. */
  patternWork: 500_000,

  /** Nesting past which the mask admits only what a value needs in order to end. */
  maskDepth: 200,
  /** Readings of the text that the mask follows at once. Later ones drop. */
  liveBranches: 1024,
  /** Significant digits that the mask admits in a number: enough for any double. */
  digits: 17,
  /** Spaces or tabs that the mask admits after a newline. */
  indent: 40,
  /** Masks kept for the states of patterns and free text, for each vocabulary. The least recently used one goes. */
  pooledMasks: 128,
} as const;
