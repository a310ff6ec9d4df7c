/** What a chat template can print. All but `thinking` are found as llama.cpp finds them. */
export interface Capabilities {
  readonly systemRole: boolean;
  /** It prints tool definitions. */
  readonly tools: boolean;
  /** It prints an assistant's earlier calls. */
  readonly toolCalls: boolean;
  readonly parallelToolCalls: boolean;
  /** A message's content may be a string. */
  readonly stringContent: boolean;
  /** A message's content may be a list of parts. */
  readonly typedContent: boolean;
  /** It takes a call's arguments as an object, and not only as JSON text. */
  readonly objectArguments: boolean;
  /** Its source names a marker of reasoning. */
  readonly thinking: boolean;
}

/** The roles whose text a template prints from only one kind of content. Its capabilities speak of users alone. */
export type ContentKinds = Readonly<Record<string, 'string' | 'parts' | undefined>>;
