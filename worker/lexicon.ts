import { ToolmaskError } from '../src/errors.js';
import { createVocabulary } from '../src/mask/vocabulary.js';
import type { GgufMetadata } from '../src/store/gguf.js';
import type { Lexicon } from './hook/protocol.js';

/** Of GGUF's token types, 1 is ordinary text and 3 a control token. */
const UNKNOWN = 2;
const USER_DEFINED = 4;
const UNUSED = 5;
const BYTE = 6;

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

/** A GGUF file's tokens. Only llama.cpp knows which of them end a turn, since it also picks some by name. */
export class TokenTable {
  readonly #texts: readonly string[];
  readonly #types: readonly number[];
  readonly #spell: (text: string) => Uint8Array;

  constructor(metadata: GgufMetadata) {
    const kind = String(metadata['tokenizer.ggml.model'] ?? 'none');
    const texts = metadata['tokenizer.ggml.tokens'];
    if (!Object.hasOwn(SPELLINGS, kind) || !Array.isArray(texts)) {
      const advice = 'Load a chat model with a byte-level BPE or SentencePiece vocabulary.';
      throw new ToolmaskError('unsupported-model', `The model's tokeniser is "${kind}". ${advice}`);
    }
    this.#texts = texts;
    this.#types = (metadata['tokenizer.ggml.token_type'] ?? []) as readonly number[];
    this.#spell = SPELLINGS[kind];
  }

  textOf(token: number): string {
    return this.#texts[token] ?? '';
  }

  /**
   * A user-defined token may be a marker, such as Qwen's `<think>`, or text, such as Gemma's `<table>`. The mask treats
   * it as a marker if the template spells it.
   */
  toLexicon({ template, end, bos }: { template: string } & Pick<Lexicon, 'end' | 'bos'>): Lexicon {
    const markers = new Map(end.map((token) => [this.#texts[token], token]));
    const unused = new Set<number>();
    const special: number[] = [];
    const tokens = this.#texts.map((text, token) => {
      const type = this.#types[token];
      if (type === BYTE) return Uint8Array.of(Number.parseInt(text.slice('<0x'.length), 16));
      if (!(type >= UNKNOWN && type <= UNUSED)) return this.#spell(text);
      const isBlank = text.trim() === '';
      if (type === UNUSED) unused.add(token);
      else if (!isBlank) markers.set(text, token);
      if (type !== USER_DEFINED || (!isBlank && template.includes(text))) special.push(token);
      return encoder.encode(text);
    });
    markers.delete('');
    return { vocabulary: createVocabulary({ tokens, special, end }), markers, unused, end, bos };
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
