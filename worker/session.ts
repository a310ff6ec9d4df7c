import { ToolmaskError } from '../src/errors.js';
import type { GenerateResult, Usage } from '../src/run/engine.js';
import { type Step, type TokenRange, toPlaceholder } from './hook/protocol.js';
import { ImageLoader, splitAtImages } from './images.js';
import type { Llama } from './llama.js';
import type { GenerateRequest, Output, Prompt } from './protocol.js';

/** The fewest forced tokens that are worth a new request, which takes far less time than a decoding step. */
const MIN_FORCED = 1;
/** llama.cpp rounds its context up to a multiple of this. */
const CONTEXT_ALIGNMENT = 256;

interface SessionOptions {
  readonly contextSize: number;
  /** What stands for an image in llama.cpp's prompts. There is none without a projector. */
  readonly mediaMarker: string | undefined;
  readonly isRecurrent: boolean;
}

/** A prompt whose tokens the hook holds. */
interface StagedPrompt {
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
    const usage: Usage = { promptTokens: prompt.tokens, cachedTokens: 0, generatedTokens: 0, forcedTokens: 0 };
    onOutput({ tokens: [], text: '', usage });

    // Each request would decode the images again, or copy a recurrent state and push out the copy at the prompt's end.
    const canResume = prompt.images.length === 0 && !this.#options.isRecurrent;
    let cached: number | undefined;
    await this.#llama.hook.begin({ automaton, stop, maxTokens, minForced: canResume ? MIN_FORCED : Infinity });

    for (let resumes = 0; !signal.aborted; resumes++) {
      let next: Step['next'] = 'sample';
      for await (const report of this.#complete(prompt, {}, { temperature, seed: seedFor(seed, resumes) })) {
        if (report.refusal) throw new Error(report.refusal.message);
        cached ??= report.cachedTokens;
        if (report.step) {
          const { tokens, text } = report.step;
          usage.cachedTokens = Math.min(cached ?? 0, prompt.tokens);
          usage.generatedTokens += tokens.length;
          usage.forcedTokens += tokens.filter(({ kind }) => kind === 'forced').length;
          onOutput({ tokens, text, usage });
          next = report.step.next;
        }
        if (next !== 'sample' || signal.aborted) break;
      }
      // llama.cpp stops by itself only when its context is full.
      if (next !== 'resume' && !signal.aborted) return next === 'end' ? 'end' : 'length';
    }
    return 'aborted';
  }

  /** `last` pads the prompt's last stretch. */
  #complete(
    { images }: Pick<StagedPrompt, 'images'>,
    last: Omit<TokenRange, 'stretch'>,
    sampling?: { temperature?: number; seed?: number },
  ): ReturnType<Llama['complete']> {
    const ranges = [...images.map((_, stretch) => ({ stretch })), { stretch: images.length, ...last }];
    const prompt = ranges.map(toPlaceholder).join(this.#options.mediaMarker);
    return this.#llama.complete({ prompt, ...sampling }, images);
  }

  async #stage({ parts, images: urls }: Prompt, signal?: AbortSignal): Promise<StagedPrompt> {
    if (urls.length === 0) return { images: [], tokens: await this.#llama.hook.setPrompt([parts]) };
    if (this.#options.mediaMarker === undefined) {
      throw new ToolmaskError('unsupported-content', 'Images need a vision model, loaded with its `projector` file.');
    }
    const stretches = splitAtImages(parts);
    if (stretches.length !== urls.length + 1) {
      const counts = `${urls.length} images, but the chat template made room for ${stretches.length - 1}`;
      throw new ToolmaskError('unsupported-content', `The messages have ${counts}. Put images in user messages.`);
    }
    const images = await this.#images.load(urls, signal);
    await this.#llama.hook.setPrompt(stretches);
    return { images, tokens: await this.#countWithImages(images) };
  }

  /** Only llama.cpp knows an image's size in tokens. It gives the count when it refuses a prompt as too long. */
  async #countWithImages(images: Uint8Array[]): Promise<number> {
    const padding = this.#options.contextSize + CONTEXT_ALIGNMENT;
    let reason = 'llama.cpp gave no token count';
    for await (const { refusal } of this.#complete({ images }, { padding })) {
      if (refusal?.promptTokens) return refusal.promptTokens - padding;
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
}

/** Each request starts its generator afresh, so one seed would repeat the same draws. The first has the caller's. */
function seedFor(seed: number | undefined, resumes: number): number | undefined {
  return seed === undefined ? undefined : ((seed >>> 0) + Math.imul(resumes, 0x9e3779b9)) >>> 0;
}
