/**
 * Turns a text into features: the logits with which a model would start to name what the text asks for. The prompt has
 * no tools, no history and no chat template, so a text's features hold for as long as the model is the same. It is read
 * in a small context of its own, which leaves the live conversation where it is.
 */
import { ORDINARY_TOKEN } from '../../src/mask/vocabulary/vocabulary.js';
import type { Backend, ShouldStop } from '../decode/backend.js';
import { Sequence } from '../decode/cache/sequence.js';
import { sharedLength } from '../decode/items.js';
import type { Lexicon } from '../tokens/token-table.js';
import type { Tokenizer } from '../tokens/tokenizer.js';

/**
 * Answers in English give texts of the same meaning like features, whatever their language. Each starts with a verb,
 * since an app's tools differ more in what they do than in what they do it to.
 */
export const BEFORE_TEXT = `Messages to an assistant, and what it should do, in English:
"could you get me a cab to the airport" => book taxi
"¿qué tal estás?" => chat
"写真を削除して" => delete photo
"is my parcel here yet" => check status
"wer war napoleon?" => explain history
"the invoice went out this morning" => mark sent
"i can't read this tiny text" => enlarge font
"ben's meeting is on tuesday now" => reschedule meeting
"`;
const AFTER_TEXT = '" =>';

/** So many logits say as much as the hidden state that they come from, which not every device gives. */
const FEATURES = 2048;
/** A longer text keeps its two ends, since that is where a message says what to do with whatever it quotes. */
const MOST = { characters: 512, tokens: 64 };

/** A text as it is read. Case, spacing and a last full stop change nothing. */
export function plainText(text: string): string {
  const half = MOST.characters / 2;
  const ends = text.length > MOST.characters ? `${text.slice(0, half)} ${text.slice(-half)}` : text;
  const plain = ends.toWellFormed().normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  return plain.replace(/(?<=[^.]) ?\.$/, '');
}

export interface TextModel {
  readonly lexicon: Lexicon;
  readonly tokenizer: Tokenizer;
  /** Makes a further context of the model, for so many tokens. */
  openContext(size: number): Promise<Backend>;
}

export class TextFeatures {
  readonly #sequence: Sequence;
  readonly #tokenizer: Tokenizer;
  readonly #markers: ReadonlySet<number>;
  readonly #before: readonly number[];
  readonly #after: readonly number[];
  /** The tokens whose logits are taken. Control tokens are left out, since many of them were never trained. */
  readonly #watched: number[] = [];

  static async create(model: TextModel): Promise<TextFeatures> {
    const { lexicon, tokenizer } = model;
    const start = lexicon.bos === undefined ? [] : [lexicon.bos];
    const before = [...start, ...tokenizer.prompt([{ text: BEFORE_TEXT, literal: true }])];
    const after = tokenizer.continuation(AFTER_TEXT, false);
    return new TextFeatures(model, await model.openContext(before.length + MOST.tokens + after.length), before, after);
  }

  private constructor({ lexicon, tokenizer }: TextModel, backend: Backend, before: number[], after: number[]) {
    this.#sequence = new Sequence(backend);
    this.#tokenizer = tokenizer;
    this.#markers = new Set(lexicon.markers.values());
    this.#before = before;
    this.#after = after;
    const { kinds, size } = lexicon.vocabulary;
    for (let token = 0; token < size && this.#watched.length < FEATURES; token++) {
      if (kinds[token] === ORDINARY_TOKEN && !lexicon.unused.has(token)) this.#watched.push(token);
    }
  }

  /** How many features a text has. */
  get length(): number {
    return this.#watched.length;
  }

  /** Gives undefined after an abort. */
  async of(text: string, shouldStop: ShouldStop): Promise<Float32Array | undefined> {
    const sequence = this.#sequence;
    // A marker that a user has spelt must not reach the model as one.
    const words = this.#tokenizer.continuation(text, false).filter((token) => !this.#markers.has(token));
    words.splice(MOST.tokens / 2, words.length - MOST.tokens);
    const tokens = [...this.#before, ...words, ...this.#after];
    await sequence.rewind(sharedLength(sequence.items, tokens.slice(0, -1)));
    if (!(await this.#readTo(this.#before, 0, shouldStop))) return undefined;
    if (sequence.length === this.#before.length) await sequence.checkpoint('lasting');
    if (!(await this.#readTo(tokens, 1, shouldStop))) return undefined;

    const logits = sequence.backend.logits(0);
    const features = Float32Array.from(this.#watched, (token) => logits[token]);
    // Logits mean the same with any number added to all of them.
    const mean = features.reduce((sum, value) => sum + value) / features.length;
    if (!Number.isFinite(mean)) throw new Error('The model gave logits that are not numbers.');
    return features.map((value) => value - mean);
  }

  /** The model's state after the words that come before every text. Gives undefined after an abort. */
  async saveStart(shouldStop: ShouldStop): Promise<Uint8Array | undefined> {
    await this.#sequence.rewind(this.#before.length);
    return (await this.#readTo(this.#before, 0, shouldStop)) ? this.#sequence.backend.saveState() : undefined;
  }

  async restoreStart(state: Uint8Array): Promise<void> {
    await this.#sequence.restore({ items: this.#before, checkpoints: [] }, state);
  }

  /** Reads those of the tokens that the model does not hold yet. */
  async #readTo(tokens: readonly number[], lastOutputs: number, shouldStop: ShouldStop): Promise<boolean> {
    const sequence = this.#sequence;
    while (sequence.length < tokens.length) {
      const end = sequence.length + sequence.batchLength(tokens, sequence.length);
      const outputs = end === tokens.length ? lastOutputs : 0;
      if (await shouldStop()) return false;
      if (!(await sequence.append(tokens.slice(sequence.length, end), { outputs, shouldStop }))) return false;
    }
    return true;
  }
}
