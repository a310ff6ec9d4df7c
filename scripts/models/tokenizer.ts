import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { array, bool, float32, int32, type Metadata, string, uint32 } from './gguf-writer.js';

/** llama.cpp's `llama_token_type`. */
const TokenType = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;

interface TokenizerFile {
  model: { vocab: Record<string, number>; merges: (string | [string, string])[] };
  added_tokens: { id: number; content: string; special: boolean }[];
}

type NamedToken = string | { content: string } | null | undefined;

interface TokenizerConfig {
  bos_token: NamedToken;
  eos_token: NamedToken;
  unk_token: NamedToken;
  chat_template?: string;
}

export interface TokenizerOptions {
  /** llama.cpp's name for a byte-level BPE pre-tokeniser. Without one, the vocabulary is SentencePiece. */
  preTokenizer?: string;
  /** Unused tokens pad the vocabulary to this size. */
  paddedSize?: number;
  template?: string;
  controlTokens?: readonly string[];
  addBos?: boolean;
}

/** Turns a folder with `tokenizer.json` and `tokenizer_config.json` into GGUF metadata. */
export function readTokenizer(folder: string, options: TokenizerOptions): { size: number; metadata: Metadata } {
  const file: TokenizerFile = JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8'));
  const config: TokenizerConfig = JSON.parse(readFileSync(join(folder, 'tokenizer_config.json'), 'utf8'));
  const { preTokenizer, addBos = false, template = config.chat_template } = options;
  const { tokens, types } = listTokens(file, options);
  const idOf = (token: NamedToken): number => tokens.indexOf(typeof token === 'string' ? token : `${token?.content}`);

  const metadata: Metadata = {};
  if (preTokenizer) {
    const merges = file.model.merges.map((merge) => (Array.isArray(merge) ? merge.join(' ') : merge));
    metadata['tokenizer.ggml.model'] = string('gpt2');
    metadata['tokenizer.ggml.pre'] = string(preTokenizer);
    metadata['tokenizer.ggml.merges'] = array(merges.map(string));
  } else {
    types[idOf(config.unk_token)] = TokenType.unknown;
    metadata['tokenizer.ggml.model'] = string('llama');
    // The pieces are listed in the order in which they merge.
    metadata['tokenizer.ggml.scores'] = array(tokens.map((_, id) => float32(-id)));
  }
  metadata['tokenizer.ggml.tokens'] = array(tokens.map(string));
  metadata['tokenizer.ggml.token_type'] = array(types.map(int32));
  metadata['tokenizer.ggml.bos_token_id'] = uint32(idOf(config.bos_token ?? '<|endoftext|>'));
  metadata['tokenizer.ggml.eos_token_id'] = uint32(idOf(config.eos_token));
  metadata['tokenizer.ggml.add_bos_token'] = bool(addBos);
  if (template) metadata['tokenizer.chat_template'] = string(template);
  return { size: tokens.length, metadata };
}

function listTokens(
  { model, added_tokens }: TokenizerFile,
  { preTokenizer, controlTokens = [], paddedSize = 0 }: TokenizerOptions,
): { tokens: string[]; types: number[] } {
  const tokens: string[] = [];
  const types: number[] = [];
  const set = (id: number, text: string, type: number): void => {
    tokens[id] = text;
    types[id] = type;
  };
  for (const [text, id] of Object.entries(model.vocab)) {
    set(id, text, !preTokenizer && /^<0x[0-9A-F]{2}>$/.test(text) ? TokenType.byte : TokenType.normal);
  }
  for (const { id, content, special } of added_tokens) {
    set(id, content, special ? TokenType.control : TokenType.userDefined);
  }
  for (const text of controlTokens) {
    set(tokens.includes(text) ? tokens.indexOf(text) : tokens.length, text, TokenType.control);
  }
  for (let id = tokens.length; id < paddedSize; id++) set(id, `[PAD${id}]`, TokenType.unused);
  return { tokens, types };
}
