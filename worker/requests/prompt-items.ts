import { ToolmaskError } from '../../src/errors.js';
import { MEDIA_MARKER } from '../../src/template/conversation.js';
import type { PromptPart } from '../../src/template/messages.js';
import type { Item } from '../decode/backend.js';
import type { Prompt } from '../protocol.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import type { Images } from './images.js';

interface PromptReader {
  readonly tokenizer: Tokenizer;
  /** The token that starts every prompt, if the model wants one. */
  readonly bos: number | undefined;
  /** There are none without a projector. */
  readonly images: Images | undefined;
}

/** A prompt's tokens, with each image's items in the place of its marker. */
export async function itemsOf({ parts, images: files }: Prompt, reader: PromptReader): Promise<Item[]> {
  const { tokenizer, bos, images } = reader;
  if (files.length > 0 && !images) {
    throw new ToolmaskError('unsupported-content', 'Images need a vision model, loaded with its `projector` file.');
  }
  const stretches = files.length > 0 ? splitAtImages(parts) : [parts];
  if (stretches.length !== files.length + 1) {
    const counts = `${files.length} images, but the chat template made room for ${stretches.length - 1}`;
    throw new ToolmaskError('unsupported-content', `The messages have ${counts}. Put images in user messages.`);
  }
  const pictures = (await images?.itemsOf(files)) ?? [];
  const items = stretches.flatMap((stretch, index) => [...tokenizer.prompt(stretch), ...(pictures[index] ?? [])]);
  return bos === undefined || items[0] === bos ? items : [bos, ...items];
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
