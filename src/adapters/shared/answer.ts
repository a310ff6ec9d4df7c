import { pickOptions } from '../../options.js';
import type { ObjectEvent, ObjectOutcome } from '../../plan/object-turn.js';
import type { CallDeltaEvent } from '../../plan/read/call-collector.js';
import type { Outcome, ReaderEvent } from '../../plan/read/reader.js';
import type { Turn } from '../../plan/turn.js';
import type { EngineTurn, GenerateOptions, Generation, Usage } from '../../run/engine.js';
import type { OutputReader } from '../../run/generate/read-turn.js';
import { type Attempt, generateWithRetries, rejectInvalid, type Verdict } from '../../run/generate/retries.js';
import type { Model } from '../../run/model.js';
import { GENERATE_RULES, type SendOptions } from '../../run/options.js';
import { noUsage } from '../../run/usage.js';
import type { Message } from '../../template/messages.js';
import type { FittedHistory } from './fitted-history.js';

/** A piece of an answer, as a client that streams gets it. */
export type AnswerDelta =
  | { readonly type: 'text' | 'reasoning'; readonly text: string }
  /** The call may yet turn out invalid. A retry's calls have other ids. */
  | CallDeltaEvent
  | { readonly type: 'retry' };

/** A whole answer. */
export interface Completion {
  readonly finish: 'stop' | 'length' | 'tool-calls';
  readonly text: string;
  readonly reasoning: string;
  /** Whole and valid. A turn that was cut off has none. */
  readonly calls: readonly { id: string; name: string; arguments: string }[];
  readonly usage: Usage;
  /** How many of the generated tokens were reasoning. */
  readonly reasoningTokens: number;
}

type AnswerEnding = Pick<Completion, 'finish' | 'calls'>;
type AnyEvent = ReaderEvent | ObjectEvent;
type AnyOutcome = Outcome | ObjectOutcome;
type AnyTurn = Turn<OutputReader<AnyEvent, AnyOutcome>>;

const CUT_OFF: AnswerEnding = { finish: 'length', calls: [] };

/**
 * Text that is not sent is still generated, since a call may follow it. It may take this share of the tokens that are
 * left, and the rest is kept for the object.
 */
const UNSENT_TEXT_SHARE = 1 / 2;

/** Takes the turns of one request, and adds up what the model has said and spent over all of them and their retries. */
export class Answer {
  readonly #model: Model;
  readonly #history: FittedHistory;
  readonly #options: SendOptions;
  readonly #send: ((delta: AnswerDelta) => void) | undefined;
  readonly #said = { text: '', reasoning: '' };
  readonly #usage = noUsage();
  #reasoningTokens = 0;

  constructor(
    model: Model,
    history: FittedHistory,
    options: SendOptions,
    send: ((delta: AnswerDelta) => void) | undefined,
  ) {
    this.#model = model;
    this.#history = history;
    this.#options = options;
    this.#send = send;
  }

  toCompletion(ending = CUT_OFF): Completion {
    return { ...ending, ...this.#said, usage: this.#usage, reasoningTokens: this.#reasoningTokens };
  }

  /** Gives undefined for a turn that had nothing for the client: one with only unsent text, or with no tokens left. */
  async takeTurn(
    createTurn: (messages: readonly Message[]) => AnyTurn,
    { sendsText }: { sendsText: boolean },
  ): Promise<AnswerEnding | undefined> {
    if (this.#tokensLeft() <= 0) return undefined;
    const { signal = new AbortController().signal, maxRetries } = this.#options;
    const saidBefore = { ...this.#said };
    let turn: AnyTurn;
    let attempt: RunningAttempt;

    return generateWithRetries<AnyEvent, AnyOutcome, AnswerEnding | undefined>({
      signal,
      maxRetries,
      usage: this.#usage,
      createTurn: async (feedback) => {
        const build = (history: readonly Message[]) => createTurn([...history, ...feedback]);
        turn = await this.#history.fit(build);
        return turn;
      },
      generate: (asked) => {
        const left = this.#tokensLeft();
        const options = {
          ...pickOptions<GenerateOptions>(this.#options, GENERATE_RULES),
          maxTokens: left === Infinity ? undefined : left,
        };
        attempt = startAttempt(this.#model, asked, options, signal);
        return attempt.generation;
      },
      onEvent: (event) => {
        if (event.type === 'reasoning' || (event.type === 'text' && sendsText)) {
          this.#said[event.type] += event.text;
          this.#send?.({ type: event.type, text: event.text });
        } else if (event.type === 'call-delta') this.#send?.(event);
        else if (event.type === 'text') {
          const written = attempt.tokens.length;
          attempt.textEnd ??= written + (this.#tokensLeft() - written) * UNSENT_TEXT_SHARE;
          if (written >= attempt.textEnd) attempt.cutShort();
        }
      },
      judge: (ended) => {
        if (ended.outcome.reasoning) this.#reasoningTokens += countReasoning(attempt.tokens, turn.createReader());
        return !sendsText && ended.outcome.type === 'answer' ? { result: undefined } : this.#judge(ended);
      },
      onRetry: () => {
        if (this.#send) this.#send({ type: 'retry' });
        else Object.assign(this.#said, saidBefore);
      },
    });
  }

  #judge({ outcome, finish }: Attempt<AnyOutcome>): Verdict<AnswerEnding> {
    if (finish === 'length') return { result: CUT_OFF };
    if (outcome.type === 'calls') return { result: { finish: 'tool-calls', calls: outcome.calls } };
    if (outcome.type !== 'invalid') return { result: { finish: 'stop', calls: [] } };
    // Text that the client has already been sent cannot be taken back for another try.
    if (this.#send && this.#said.text) throw outcome.error;
    return this.#tokensLeft() > 0 ? rejectInvalid(outcome) : { result: CUT_OFF };
  }

  #tokensLeft(): number {
    return (this.#options.maxTokens ?? Infinity) - this.#usage.generatedTokens;
  }
}

interface RunningAttempt {
  readonly generation: Generation;
  /** The text of each token so far. */
  readonly tokens: readonly string[];
  /** The count of tokens at which unsent text is cut short, once there is some. */
  textEnd?: number;
  /** Ends the generation as if its tokens had run out. */
  cutShort(): void;
}

function startAttempt(model: Model, turn: EngineTurn, options: GenerateOptions, stop: AbortSignal): RunningAttempt {
  const tokens: string[] = [];
  const cut = new AbortController();
  const signal = AbortSignal.any([stop, cut.signal]);
  const generation = model.generate(turn, { ...options, signal, onToken: ({ text }) => tokens.push(text) });
  const result = generation.result.then((ended) =>
    cut.signal.aborted && ended.finish === 'aborted' ? { ...ended, finish: 'length' as const } : ended,
  );
  // A fault reaches the loop through the iterator, and then nobody awaits the result.
  result.catch(() => {});
  return { generation: { ...generation, result }, tokens, cutShort: () => cut.abort() };
}

/**
 * Counts the tokens from the first to the last that yields reasoning. This takes a fresh reader, because the turn's own
 * reader was fed pieces of text that do not match the tokens.
 */
function countReasoning(tokens: readonly string[], reader: OutputReader<AnyEvent, AnyOutcome>): number {
  const isReasoning = tokens.map((text) => reader.feed(text).some(({ type }) => type === 'reasoning'));
  return isReasoning.includes(true) ? isReasoning.lastIndexOf(true) - isReasoning.indexOf(true) + 1 : 0;
}
