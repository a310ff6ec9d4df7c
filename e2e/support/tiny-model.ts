import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { GGMLQuantizationType, GGUFValueType, gguf } from '@huggingface/gguf';
import { cachedFile } from '../../scripts/models/cache.js';
import * as writer from '../../scripts/models/gguf-writer.js';
import { type RandomModelOptions, randomModel } from '../../scripts/models/index.js';

/** Qwen's call syntax in few tokens, since reading the prompt is most of a small model's work. */
export const BRIEF_TEMPLATE = `{% if tools %}<|im_start|>system
{% for tool in tools %}{{ tool.function | tojson }}
{% endfor %}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}<|im_start|>assistant
`;

/** A random-weight model with Llama 2's 32,000 tokens, which takes that template. */
export const SMALL = {
  vocabulary: 'sentencepiece',
  template: BRIEF_TEMPLATE,
  controlTokens: ['<|im_start|>', '<|im_end|>', '<tool_call>', '</tool_call>'],
  addBos: true,
} satisfies RandomModelOptions;

/** SentencePiece lists its special tokens and the 256 bytes first, and then its pieces from the commonest down. */
const COMMONEST_TOKENS = 2000;
/** It spells any other text in pieces of one character, so ASCII's stay too. */
const ONE_CHARACTER = /^[!-~▁]$/;
const ENCODERS: Record<number, (value: never) => writer.Value> = {
  [GGUFValueType.UINT32]: writer.uint32,
  [GGUFValueType.INT32]: writer.int32,
  [GGUFValueType.FLOAT32]: writer.float32,
  [GGUFValueType.BOOL]: writer.bool,
  [GGUFValueType.STRING]: writer.string,
};

/**
 * The path of `SMALL` with only its commonest tokens. A random model's vocabulary is most of what it costs to load and
 * to run, so this is the model for every test that is not about tokens.
 */
export async function tinyModel(options: Omit<RandomModelOptions, 'vocabulary' | 'quantised'> = {}): Promise<string> {
  const { controlTokens = SMALL.controlTokens } = options;
  const whole = await randomModel({ ...SMALL, ...options });
  return cachedFile(`tiny-${basename(whole)}`, async () => {
    const file = await gguf(whole, { allowLocalFile: true, typedMetadata: true });
    const tokens = file.typedMetadata['tokenizer.ggml.tokens']?.value as string[];
    const kept = [...tokens.keys()].filter(
      (id) => id < COMMONEST_TOKENS || ONE_CHARACTER.test(tokens[id]) || controlTokens.includes(tokens[id]),
    );

    const metadata: writer.Metadata = {};
    for (const [key, entry] of Object.entries(file.typedMetadata)) {
      // The header's own fields are listed too. Their names have no dot.
      if (!key.includes('.')) continue;
      const { type, subType, value } = entry as { type: number; subType?: number; value: unknown };
      const encode = ENCODERS[subType ?? type] as (value: unknown) => writer.Value;
      if (!Array.isArray(value)) metadata[key] = encode(value);
      else
        metadata[key] = writer.array((key.startsWith('tokenizer.') ? kept.map((id) => value[id]) : value).map(encode));
    }

    const data = new Uint8Array((await readFile(whole)).subarray(Number(file.tensorDataOffset))).buffer;
    const tensors = file.tensorInfos.map(({ name, shape: sizes, offset }): writer.Tensor => {
      const shape = sizes.map(Number);
      const values = new Float32Array(data, Number(offset), writer.valueCount(shape));
      const [width, rows] = shape;
      const type = GGMLQuantizationType.F32;
      if (rows !== tokens.length) return { name, shape, type, values: () => values };
      const keptRows = kept.flatMap((id) => [...values.subarray(id * width, (id + 1) * width)]);
      return { name, shape: [width, kept.length], type, values: () => Float32Array.from(keptRows) };
    });
    return writer.encodeGguf(metadata, tensors);
  });
}
