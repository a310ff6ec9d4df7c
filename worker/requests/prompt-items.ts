import { ToolmaskError } from '../../src/errors.js';
import { MEDIA_MARKER } from '../../src/template/conversation.js';
import type { PromptPart } from '../../src/template/messages.js';
import type { Item } from '../decode/backend.js';
import type { Prompt } from '../protocol.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import type { Images } from './images.js';

/** Turns prompts into what the model reads. */
export class PromptItems {
  readonly #tokenizer: Tokenizer;
  readonly #bos: number | undefined;
  readonly #images: Images | undefined;
  /** The page counts a prompt's tokens before it asks for a reply, and the second request finds them here. */
  #last?: { parts: readonly PromptPart[]; stretches: number[][] };

  /** `bos` starts every prompt, if the model wants such a token. There are no `images` without a projector. */
  constructor(tokenizer: Tokenizer, bos: number | undefined, images: Images | undefined) {
    this.#tokenizer = tokenizer;
    this.#bos = bos;
    this.#images = images;
  }

  /** A prompt's tokens, with each image's items in the place of its marker. */
  async itemsOf({ parts, images: files }: Prompt): Promise<Item[]> {
    if (files.length > 0 && !this.#images) {
      throw new ToolmaskError('unsupported-content', 'Images need a vision model, loaded with its `projector` file.');
    }
    const stretches = this.#tokenize(parts, files.length);
    if (stretches.length !== files.length + 1) {
      const counts = `${files.length} images, but the chat template made room for ${stretches.length - 1}`;
      throw new ToolmaskError('unsupported-content', `The messages have ${counts}. Put images in user messages.`);
    }
    const pictures = (await this.#images?.itemsOf(files)) ?? [];
    const items = stretches.flatMap((tokens, index) => [...tokens, ...(pictures[index] ?? [])]);
    return this.#bos === undefined || items[0] === this.#bos ? items : [this.#bos, ...items];
  }

  #tokenize(parts: readonly PromptPart[], imageCount: number): number[][] {
    const last = this.#last;
    if (last?.stretches.length === imageCount + 1 && areSame(parts, last.parts)) return last.stretches;
    const stretches = (imageCount > 0 ? splitAtImages(parts) : [parts]).map((each) => this.#tokenizer.prompt(each));
    this.#last = { parts, stretches };
    return stretches;
  }
}

function areSame(parts: readonly PromptPart[], others: readonly PromptPart[]): boolean {
  return (
    parts.length === others.length &&
    parts.every(({ text, literal }, index) => text === others[index].text && literal === others[index].literal)
  );
}

/** The stretches of a prompt before, between and after its images. */
function splitAtImages(parts: readonly PromptPart[]): PromptPart[][] {
  const stretches: PromptPart[][] = [[]];
  for (const { text, literal } of parts) {
    const [first, ...rest] = literal ? [text] : text.split(MEDIA_MARKER);
    stretches[stretches.length - 1].push({ text: first, literal });
    for (const piece of rest) stretches.push([{ text: piece, literal }]);
  }
  return stretches;
}
