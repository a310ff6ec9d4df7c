import { ToolmaskError } from '../../src/errors.js';
import type { Ending, EngineOutput, Usage } from '../../src/run/engine.js';
import type { Choice } from '../../src/run/learn/lesson.js';
import { noUsage } from '../../src/run/usage.js';
import type { StoredPrompts } from '../../src/store/prompts/stored-prompts.js';
import type { Backend, Item, ShouldStop } from '../decode/backend.js';
import { PromptCache, type StoredReading } from '../decode/cache/prompt-cache.js';
import { Sequence } from '../decode/cache/sequence.js';
import { Decoding } from '../decode/decoding.js';
import { Drafter } from '../decode/drafts/drafter.js';
import { Odds } from '../decode/drafts/odds.js';
import { countTokens, sharedLength } from '../decode/items.js';
import { lastMessageOf } from '../decode/last-message.js';
import { cautionFor } from '../decode/meaning/caution.js';
import { reviewFor } from '../decode/meaning/review.js';
import { secondOpinion } from '../decode/meaning/second-opinion.js';
import { TitleScores } from '../decode/meaning/title-scores.js';
import { Predictor } from '../decode/predictor.js';
import { Sampler, type SamplingSettings } from '../decode/sampler.js';
import { writeTurn } from '../decode/write-turn.js';
import { chancesOf } from '../learn/chances.js';
import type { Learner } from '../learn/learner.js';
import { modelOpinion } from '../learn/model-opinion.js';
import type { ChooseRequest, GenerateRequest, PrepareRequest, Prompt } from '../protocol.js';
import type { Lexicon } from '../tokens/token-table.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import type { Images } from './images.js';
import { PromptItems } from './prompt-items.js';

interface SessionParts {
  readonly backend: Backend;
  readonly lexicon: Lexicon;
  readonly tokenizer: Tokenizer;
  readonly images: Images | undefined;
  readonly contextSize: number;
  /** The most bytes that idle conversations may take. */
  readonly cacheBytes: number;
  readonly stored: StoredPrompts<Item>;
  readonly learner: Learner;
  /** Makes a further context of the model, for so many tokens. */
  readonly openContext?: (size: number) => Promise<Backend>;
  readonly sampling: Omit<SamplingSettings, 'seed'>;
}

/** How a request hears from the page, and talks to it. */
export interface Requester {
  readonly shouldStop: ShouldStop;
  onOutput(output: EngineOutput): void;
}

/** The turns that have begun. They outlive a session, so that one on the CPU can finish what a lost GPU has left. */
const turns = new WeakMap<GenerateRequest, { decoding: Decoding; sampler: Sampler; usage: Usage }>();

/** Serves requests on a loaded model. The caller sees to it that they come one at a time. */
export class Session {
  readonly #parts: SessionParts;
  readonly #sequence: Sequence;
  readonly #cache: PromptCache;
  readonly #sampler: Sampler;
  readonly #prompts: PromptItems;
  readonly #odds = new Odds();
  readonly #titleScores: TitleScores | undefined;

  constructor(parts: SessionParts) {
    const { backend, lexicon, tokenizer, images, cacheBytes } = parts;
    this.#parts = parts;
    this.#sequence = new Sequence(backend);
    this.#cache = new PromptCache(this.#sequence, { maxBytes: cacheBytes, endTokens: lexicon.end });
    this.#prompts = new PromptItems(tokenizer, lexicon.bos, images);
    this.#sampler = new Sampler(lexicon.vocabulary.size);
    this.#titleScores = parts.openContext && new TitleScores(parts.openContext);
  }

  async countTokens(prompt: Prompt): Promise<number> {
    return countTokens(await this.#prompts.itemsOf(prompt));
  }

  async generate(request: GenerateRequest, { shouldStop, onOutput }: Requester): Promise<Ending> {
    if (await shouldStop()) return { finish: 'aborted' };
    const { lexicon, tokenizer, sampling } = this.#parts;
    const prompt = await this.#prompts.itemsOf(request);
    const promptTokens = countTokens(prompt);
    const maxTokens = Math.min(request.maxTokens ?? Infinity, this.#roomAfter(promptTokens));
    const begun = turns.get(request);
    const { decoding, sampler, usage } = begun ?? {
      decoding: new Decoding(lexicon, tokenizer, { ...request, maxTokens, caution: cautionFor(request) }),
      sampler: this.#sampler,
      usage: { ...noUsage(), promptTokens },
    };
    // A turn that forcing alone has finished may fill the context, and the model need not see it.
    const replyStart = decoding.finish ? [] : decoding.tokens.slice();
    if (typeof (replyStart.at(-1) ?? prompt.at(-1)) !== 'number') {
      throw new ToolmaskError('unsupported-content', 'The prompt ends in an image. Put some text after it.');
    }

    const onProgress = reportReading(usage, onOutput);
    const stored = await this.#storedReadings();
    if (!(await this.#cache.read(prompt, { replyStart, stored, shouldStop, onProgress }))) return { finish: 'aborted' };

    if (!begun) {
      const seed = Math.floor(Math.random() * 2 ** 32);
      sampler.start({ ...sampling, seed, ...request.sampling }, [...prompt, ...replyStart]);
      turns.set(request, { decoding, sampler, usage });
    }
    const predictor = new Predictor(this.#sequence, prompt, replyStart, shouldStop);
    predictor.steps = usage.steps;
    predictor.onPass = (tokens, milliseconds) => this.#odds.notePass(tokens, milliseconds);
    const message = lastMessageOf(prompt, lexicon);
    const drafter = new Drafter(decoding, message, this.#odds);
    const scorer = request.checksChoices ? this.#titleScores : undefined;
    const checkChoice = scorer && secondOpinion(scorer, decoding, message, shouldStop);
    return writeTurn({
      predictor,
      sampler,
      decoding,
      suppressed: lexicon.suppressed,
      flags: request,
      review: reviewFor({ prompt, decoding, predictor, flags: request, checkChoice }),
      // A recurrent model that has just lost its place finds it again before it risks another guess.
      draft: () => (predictor.mustReadAgain(decoding.tokens) ? [] : drafter.draft(request.drafts === false)),
      onUpdate({ tokens, chances, text }) {
        usage.steps = predictor.steps;
        usage.generatedTokens += tokens.length;
        usage.forcedTokens += tokens.filter(({ kind }) => kind === 'forced').length;
        onOutput({ tokens, chances, text, usage });
      },
    });
  }

  /** Says which tool a turn needs. The turn's prompt is read only if the examples leave that in doubt. */
  async choose(request: ChooseRequest, { shouldStop, onOutput }: Requester): Promise<Choice | undefined> {
    const { learner, lexicon, tokenizer } = this.#parts;
    const classify = await learner.learn(request.lesson, { shouldStop, onProgress: reportLearning(onOutput) });
    const message = classify && (await learner.read(request.message, shouldStop));
    if (!message) return undefined;

    let readTokens = 0;
    const chances = await chancesOf(classify(message), request.mustCall, async (contenders) => {
      if (request.calls.length === 0) return undefined;
      const prompt = await this.#prompts.itemsOf(request);
      const usage = { ...noUsage(), promptTokens: countTokens(prompt) };
      const calls = request.calls.map((call) => tokenizer.continuation(call, true));
      const room = this.#roomAfter(usage.promptTokens);
      if (calls.some(({ length }) => length > room)) return undefined;
      const stored = await this.#storedReadings();
      const onProgress = reportReading(usage, onOutput);
      if (!(await this.#cache.read(prompt, { replyStart: [], stored, shouldStop, onProgress }))) return undefined;
      readTokens = usage.promptTokens - usage.cachedTokens;
      const predictor = new Predictor(this.#sequence, prompt, [], shouldStop);
      return modelOpinion(predictor, lexicon, { calls, skipsReasoning: request.skipsReasoning, contenders });
    });
    return (await shouldStop()) ? undefined : { ...chances, readTokens };
  }

  /** Gives a job for the background, which learns a chat's examples and reads the start of its prompt ahead of time. */
  prepare(request: PrepareRequest, { shouldStop, onOutput }: Requester) {
    const { storeSince } = request;
    const usage = noUsage();
    const onProgress = reportReading(usage, onOutput);
    return async (shouldPause: () => boolean): Promise<'done' | 'aborted' | undefined> => {
      if (await shouldStop()) return 'aborted';
      const learning = { storeSince, shouldStop, shouldPause, onProgress: reportLearning(onOutput) };
      if (request.lesson && !(await this.#parts.learner.learn(request.lesson, learning))) {
        return (await shouldStop()) ? 'aborted' : undefined;
      }
      // The last token may merge with the text that is still to come.
      const items = (await this.#prompts.itemsOf(request)).slice(0, -1);
      if (items.length === 0) return 'done';
      usage.promptTokens = countTokens(items);
      this.#roomAfter(usage.promptTokens);

      const mustStore = storeSince !== undefined && !(await this.#isStored(items));
      if (!mustStore && this.#cache.has(items)) {
        onProgress(usage.promptTokens);
        return 'done';
      }
      const stored = await this.#storedReadings();
      const isRead = await this.#cache.read(items, { stored, shouldStop, shouldPause, onProgress });
      if (await shouldStop()) return 'aborted';
      if (isRead && mustStore) await this.#store(items, storeSince);
      return isRead ? 'done' : undefined;
    };
  }

  async #storedReadings(): Promise<StoredReading[]> {
    return (await this.#parts.stored.list()).map(({ items, load }) => ({ items, load, checkpoints: [] }));
  }

  async #isStored(items: readonly Item[]): Promise<boolean> {
    const stored = await this.#parts.stored.list();
    const same = stored.find((prompt) => prompt.items.length === items.length && startsWith(items, prompt.items));
    return (await same?.load()) !== undefined;
  }

  /** Stores what the model holds. A shorter prompt is then needless, unless the model cannot go back to it. */
  async #store(items: readonly Item[], since: number): Promise<void> {
    const { backend, stored } = this.#parts;
    const state = await backend.saveState();
    const needless = (await stored.list()).filter(
      (prompt) => startsWith(items, prompt.items) && (!backend.isRecurrent || prompt.items.length === items.length),
    );
    if (state) await stored.add(items, state, needless, since);
  }

  #roomAfter(tokens: number): number {
    const { contextSize } = this.#parts;
    if (tokens === 0) throw new ToolmaskError('invalid-message', 'The prompt is empty. Send at least one message.');
    if (tokens < contextSize) return contextSize - tokens;
    throw new ToolmaskError(
      'context-overflow',
      `The prompt has ${tokens} tokens, which leaves no room in a context of ${contextSize}. ` +
        'Shorten it, or load the model with a larger `contextSize`.',
    );
  }
}

function startsWith(items: readonly Item[], start: readonly Item[]): boolean {
  return sharedLength(items, start) === start.length;
}

function reportLearning(onOutput: Requester['onOutput']): (done: number, total: number) => void {
  return (done, total) =>
    onOutput({ tokens: [], chances: [], text: '', usage: noUsage(), learnt: { done, total, learning: true } });
}

/** The first count is of the tokens that were cached. */
function reportReading(usage: Usage, onOutput: Requester['onOutput']): (tokens: number) => void {
  let last: number | undefined;
  return (read) => {
    if (last === undefined) usage.cachedTokens = read;
    else if (read <= last) return;
    last = read;
    onOutput({ tokens: [], chances: [], text: '', usage, read });
  };
}
