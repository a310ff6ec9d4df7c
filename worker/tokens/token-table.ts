import { ToolmaskError } from '../../src/errors.js';
import { indexTokens, type Vocabulary, withEnd } from '../../src/mask/vocabulary/vocabulary.js';
import type { GgufMetadata } from '../../src/store/gguf/read-gguf.js';

/** What the engine knows of a model's tokens. */
export interface Lexicon {
  readonly vocabulary: Vocabulary;
  /** The tokens that llama.cpp picks out of text by their spelling, and that users' text must not turn into. */
  readonly markers: ReadonlyMap<string, number>;
  /** Padding. It has a spelling, so that an open automaton lets it pass, but it stands for no text. */
  readonly unused: ReadonlySet<number>;
  /** Tokens that the file says must never be sampled. */
  readonly suppressed: readonly number[];
  readonly end: readonly number[];
  /** The token that starts every prompt, if the model wants one. */
  readonly bos: number | undefined;
}

/** Of GGUF's token types, 1 is ordinary text and 3 a control token. */
const UNKNOWN = 2;
const USER_DEFINED = 4;
const UNUSED = 5;
const BYTE = 6;

const TOKENS = 'tokenizer.ggml.tokens';

const encoder = new TextEncoder();

/** How each `tokenizer.ggml.model` spells an ordinary token. */
const SPELLINGS: Readonly<Record<string, (text: string) => Uint8Array>> = {
  gpt2: fromByteLevel,
  llama: fromSentencePiece,
  gemma4: fromSentencePiece,
};

/** Byte-level BPE shows printable Latin-1 bytes as themselves, and the others, in order, from U+0100 up. */
const UNPRINTABLE_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

interface ReadTokens {
  readonly indexed: ReturnType<typeof indexTokens>;
  readonly markers: Map<string, number>;
  readonly unused: Set<number>;
}

/** Gives the tokeniser's kind, if the mask can tell which bytes its tokens stand for. */
export function checkTokenizer(metadata: GgufMetadata): string {
  const kind = String(metadata['tokenizer.ggml.model'] ?? 'none');
  if (Object.hasOwn(SPELLINGS, kind) && TOKENS in metadata) return kind;
  const advice = 'Load a chat model with a byte-level BPE or SentencePiece vocabulary.';
  throw new ToolmaskError('unsupported-model', `The model's tokeniser is "${kind}". ${advice}`);
}

/** A GGUF file's tokens. Only llama.cpp knows which of them end a turn, since it also picks some by name. */
export class TokenTable {
  readonly #metadata: GgufMetadata;
  readonly #template: string;
  readonly #spell: (text: string) => Uint8Array;
  readonly #read: ReadTokens;

  /** This is the slow part, which needs nothing of llama.cpp. */
  constructor(metadata: GgufMetadata, template: string) {
    this.#metadata = metadata;
    this.#template = template;
    this.#spell = SPELLINGS[checkTokenizer(metadata)];
    this.#read = this.#readTokens();
  }

  textOf(token: number): string {
    return this.#list<string>(TOKENS)[token] ?? '';
  }

  toLexicon({ end, bos }: Pick<Lexicon, 'end' | 'bos'>): Lexicon {
    const { indexed, unused, markers } = this.#read;
    for (const token of end) markers.set(this.textOf(token), token);
    markers.delete('');
    const suppressed = this.#list<number>('tokenizer.ggml.suppress_tokens');
    return { vocabulary: withEnd(indexed, end), markers, unused, suppressed, end, bos };
  }

  /**
   * A user-defined token may be a marker, such as Qwen's `<think>`, or text, such as Gemma's `<table>`. The mask treats
   * it as a marker if the template spells it.
   */
  #readTokens(): ReadTokens {
    const types = this.#list<number>('tokenizer.ggml.token_type');
    const markers = new Map<string, number>();
    const unused = new Set<number>();
    const special: number[] = [];
    const tokens = this.#list<string>(TOKENS).map((text, token) => {
      const type = types[token];
      if (type === BYTE) return Uint8Array.of(Number.parseInt(text.slice('<0x'.length), 16));
      if (!(type >= UNKNOWN && type <= UNUSED)) return this.#spell(text);
      const isBlank = text.trim() === '';
      if (type === UNUSED) unused.add(token);
      else if (!isBlank) markers.set(text, token);
      if (type !== USER_DEFINED || (!isBlank && this.#template.includes(text))) special.push(token);
      return encoder.encode(text);
    });
    return { indexed: indexTokens(tokens, special), markers, unused };
  }

  #list<T>(key: string): readonly T[] {
    const value = this.#metadata[key];
    return Array.isArray(value) ? value : [];
  }
}

function fromByteLevel(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const byte = code < 256 ? code : UNPRINTABLE_BYTES[code - 256];
    // Not a spelling of bytes, so nothing can be known of what it means.
    if (byte === undefined) return new Uint8Array();
    bytes[index] = byte;
  }
  return bytes;
}

function fromSentencePiece(text: string): Uint8Array {
  return encoder.encode(text.replaceAll('▁', ' '));
}
