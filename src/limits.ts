/** Every limit. Input past one gets a `limit-exceeded` error, unless its comment says otherwise. */
export const LIMITS = {
  /** Tools in one plan. */
  tools: 1024,
  /** Examples that a chat learns from, with `noToolExamples`. Each tool's name and description count as two. */
  examples: 1024,
  /** Characters in a tool's name. */
  toolName: 256,
  /** Ids of started calls that a process keeps in memory. The oldest goes. */
  rememberedCalls: 100_000,
  /** Characters in a message that a tool's `fields` read. */
  fieldMessage: 20_000,
  /** Items of one `pick`. */
  pickItems: 100_000,
  /** Nesting of a value that the reader or the validator takes. */
  valueDepth: 256,
  /** Tokens in a vocabulary. */
  tokens: 2 ** 21,
  /** Bytes in one token. */
  tokenBytes: 1024,

  /** Characters in a chat template. */
  templateLength: 1_000_000,
  /**
   * Steps that a template may take on any conversation, and what its size adds. Some real templates take up to 7 for
   * each pair of messages. Past them, or past either of the next two, it is `template-failed`.
   */
  renderSteps: { base: 1_000_000, perCharacter: 100, perPairOfMessages: 16 },
  /** Characters in a string that a template makes, and what each character of the conversation adds. */
  renderLength: { base: 1_000_000, perCharacter: 32 },
  /** Items that a template's `range()` gives: the bound of Jinja's own sandbox. */
  templateRange: 100_000,
  /** Steps and characters for one capability probe, which fails past them. Real templates take a few thousand. */
  probe: { steps: 100_000, length: 1_000_000 },
  /** Templates kept parsed and probed. The least recently used one goes. */
  cachedTemplates: 16,
  /** Characters that the reader looks ahead over whitespace inside fixed wording. Past them, it does not match. */
  lookahead: 256,

  /** Subschemas that one schema reaches. */
  subschemas: 200_000,
  /** Nesting of subschemas, and the length of a chain of `$ref`, `allOf` and the like. */
  schemaDepth: 256,
  /** Steps spent on merging one schema's subschemas. Past half of them, what is left of `oneOf` and `not` is reported. */
  schemaWork: 2_000_000,
  /** Alternatives that combining unions may give one value. Past them, the keyword is reported. */
  alternatives: 256,
  /** Alternatives, over one schema, that are split again once a value has many. Past them, the keyword is reported. */
  resplits: 1000,
  /** States for one pattern, or one `multipleOf`. Past them, the keyword is reported. */
  languageStates: 10_000,
  /** Steps spent on compiling one pattern, less a share of what the plan's other patterns took. Past them, it is reported. */
  patternWork: 500_000,
  /** Steps spent on testing one value's texts against patterns, beyond ten a character. Past them, the value is refused. */
  patternTestWork: 3_000_000,

  /** Nesting past which the mask admits only what a value needs in order to end. */
  maskDepth: 200,
  /** Significant digits that the mask admits in a number: over twice what a double holds, and any 128-bit integer. */
  digits: 40,
  /** Spaces or tabs that the mask admits after a newline. */
  indent: 40,
  /** Masks kept for the states of patterns and free text, for each vocabulary. The least recently used one goes. */
  pooledMasks: 128,

  /** Bytes in a GGUF file's header. Past them it is `not-gguf`. */
  ggufHeader: 256 * 2 ** 20,
  /** Milliseconds that a download may go without a byte before it is taken up again. */
  downloadStall: 30_000,
} as const;
