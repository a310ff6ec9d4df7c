import { ToolmaskError } from '../src/errors.js';
import type { GenerateResult, Usage } from '../src/run/engine.js';
import { PADDING, PLACEHOLDER, type Step } from './hook/protocol.js';
import { ImageLoader, splitAtImages } from './images.js';
import type { Llama } from './llama.js';
import type { GenerateRequest, Output, Prompt } from './protocol.js';

/** The fewest forced tokens that save more than a new request costs. */
const MIN_FORCED = 1;

export interface SessionOptions {
  readonly contextSize: number;
  /** What stands for an image in llama.cpp's prompts. There is none without a projector. */
  readonly mediaMarker: string | undefined;
  readonly isRecurrent: boolean;
}

/** A prompt whose tokens the hook holds. */
interface StagedPrompt {
  /** Placeholders, and a media marker between each two. */
  readonly text: string;
  readonly images: Uint8Array[];
  readonly tokens: number;
}

/** Runs turns on a loaded model, one at a time. */
export class Session {
  readonly #llama: Llama;
  readonly #options: SessionOptions;
  readonly #images = new ImageLoader();

  constructor(llama: Llama, options: SessionOptions) {
    this.#llama = llama;
    this.#options = options;
  }

  async countTokens(prompt: Prompt): Promise<number> {
    return (await this.#stage(prompt)).tokens;
  }

  async generate(
    request: GenerateRequest,
    signal: AbortSignal,
    onOutput: (output: Output) => void,
  ): Promise<GenerateResult['finish']> {
    if (signal.aborted) return 'aborted';
    const { automaton, stop, temperature, seed } = request;
    const prompt = await this.#stage(request, signal);
    const maxTokens = Math.min(request.maxTokens ?? Infinity, this.#roomAfter(prompt));
    await this.#llama.hook.begin({ automaton, stop, maxTokens, minForced: this.#minForced(prompt) });

    const usage: Usage = { promptTokens: prompt.tokens, cachedTokens: 0, generatedTokens: 0, forcedTokens: 0 };
    onOutput({ tokens: [], text: '', usage });
    for (let resumes = 0; !signal.aborted; resumes++) {
      // Each request starts its generator afresh, so one seed would repeat the same draws.
      const parameters = { prompt: prompt.text, temperature, seed: seed === undefined ? seed : mix(seed, resumes) };
      let next: Step['next'] = 'sample';
      for await (const { step, cachedTokens, refusal } of this.#llama.complete(parameters, prompt.images)) {
        if (refusal) throw new Error(refusal.message);
        if (resumes === 0 && cachedTokens !== undefined) usage.cachedTokens = Math.min(cachedTokens, prompt.tokens);
        if (step) {
          usage.generatedTokens += step.tokens.length;
          usage.forcedTokens += step.tokens.filter(({ kind }) => kind === 'forced').length;
          onOutput({ tokens: step.tokens, text: step.text, usage });
          next = step.next;
        }
        if (next !== 'sample' || signal.aborted) break;
      }
      // llama.cpp stops by itself only when its context is full.
      if (next !== 'resume' && !signal.aborted) return next === 'end' ? 'end' : 'length';
    }
    return 'aborted';
  }

  async #stage({ parts, images: urls }: Prompt, signal?: AbortSignal): Promise<StagedPrompt> {
    const { mediaMarker, contextSize } = this.#options;
    if (urls.length === 0)
      return { text: `${PLACEHOLDER}0`, images: [], tokens: await this.#llama.hook.setPrompt([parts]) };

    if (mediaMarker === undefined) {
      throw new ToolmaskError('unsupported-content', 'Images need a vision model, loaded with its `projector` file.');
    }
    const stretches = splitAtImages(parts);
    if (stretches.length !== urls.length + 1) {
      const counts = `${urls.length} images, but the chat template made room for ${stretches.length - 1}`;
      throw new ToolmaskError('unsupported-content', `The messages have ${counts}. Put images in user messages.`);
    }
    const images = await this.#images.load(urls, signal);
    await this.#llama.hook.setPrompt(stretches);
    const text = stretches.map((_, index) => PLACEHOLDER + index).join(mediaMarker);

    // Only llama.cpp knows an image's size in tokens. It gives the count, at no cost, when it refuses a long prompt.
    const padding = 2 * contextSize + 256;
    let reason = 'llama.cpp gave no token count.';
    for await (const { refusal } of this.#llama.complete({ prompt: text + PADDING + padding }, images)) {
      if (refusal?.promptTokens) return { text, images, tokens: refusal.promptTokens - padding };
      reason = refusal?.message ?? reason;
    }
    throw new ToolmaskError('unsupported-content', `The model cannot read these images (${reason}). Try smaller ones.`);
  }

  #roomAfter({ tokens }: StagedPrompt): number {
    const { contextSize } = this.#options;
    if (tokens === 0) throw new ToolmaskError('invalid-message', 'The prompt is empty. Send at least one message.');
    if (tokens < contextSize) return contextSize - tokens;
    throw new ToolmaskError(
      'context-overflow',
      `The prompt has ${tokens} tokens, which leaves no room in a context of ${contextSize}. ` +
        'Shorten it, or load the model with a larger `contextSize`.',
    );
  }

  #minForced({ images }: StagedPrompt): number {
    // A new request would decode every image again, or copy a recurrent state and push out the copy at the prompt's end.
    return images.length > 0 || this.#options.isRecurrent ? Infinity : MIN_FORCED;
  }
}

/** A 32-bit seed for a turn's nth request. The first has the caller's own. */
function mix(seed: number, resumes: number): number {
  return ((seed >>> 0) + Math.imul(resumes, 0x9e3779b9)) >>> 0;
}
