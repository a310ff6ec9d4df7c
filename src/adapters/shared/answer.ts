import type { ObjectEvent, ObjectOutcome } from '../../plan/object-turn.js';
import type { CallDeltaEvent } from '../../plan/read/call-collector.js';
import type { Outcome, ReaderEvent } from '../../plan/read/reader.js';
import type { Usage } from '../../run/engine.js';
import { completeTurn, type TurnRequest } from '../../run/generate/turn-loop.js';
import { noUsage } from '../../run/usage.js';
import { type StreamedText, streamedObject, streamedProse } from './streamed-text.js';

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
type AnyRequest = TurnRequest<AnyEvent, AnyOutcome, AnswerEnding | undefined>;
type Conversation = Pick<AnyRequest, 'engine' | 'signal' | 'options' | 'messages' | 'window' | 'images'>;

const CUT_OFF: AnswerEnding = { finish: 'length', calls: [] };

/**
 * Text that is not sent is still generated, since a call may follow it. It may take this share of the tokens that are
 * left, and the rest is kept for the object.
 */
const UNSENT_TEXT_SHARE = 1 / 2;

/** Adds up what the model says and spends for one request, and passes it on to a client that streams. */
export class Answer {
  readonly #conversation: Conversation;
  readonly #send: ((delta: AnswerDelta) => void) | undefined;
  readonly #said = { text: '', reasoning: '' };
  readonly #usage = noUsage();
  #reasoningTokens = 0;

  constructor(conversation: Conversation, send: ((delta: AnswerDelta) => void) | undefined) {
    this.#conversation = conversation;
    this.#send = send;
  }

  toCompletion(ending = CUT_OFF): Completion {
    return { ...ending, ...this.#said, usage: this.#usage, reasoningTokens: this.#reasoningTokens };
  }

  /**
   * Has the model write prose or calls, calls alone, or an object. It gives undefined for a turn that has nothing for
   * the client, since its text is not sent or there are no tokens left.
   */
  async add(build: AnyRequest['build'], sends: 'prose' | 'calls' | 'object'): Promise<AnswerEnding | undefined> {
    const tokensLeft = () => (this.#conversation.options.maxTokens ?? Infinity) - this.#usage.generatedTokens;
    if (tokensLeft() <= 0) return undefined;
    const saidBefore = { ...this.#said };
    const streamed: StreamedText | undefined = this.#send && (sends === 'object' ? streamedObject() : streamedProse());
    let textEnd: number | undefined;
    let hasOnlyText = false;

    const ending = await completeTurn<AnyEvent, AnyOutcome, AnswerEnding | undefined>({
      ...this.#conversation,
      build,
      usage: this.#usage,
      cutOff: { result: CUT_OFF },
      onEvent: (event, { usage: { generatedTokens }, cutShort }) => {
        if (event.type === 'reasoning') this.#say('reasoning', event.text);
        else if (event.type === 'call-delta') this.#send?.(event);
        else if (sends !== 'calls')
          this.#say('text', streamed ? streamed.add(event) : 'text' in event ? event.text : '');
        else {
          textEnd ??= generatedTokens + (tokensLeft() - generatedTokens) * UNSENT_TEXT_SHARE;
          if (generatedTokens >= textEnd) cutShort();
        }
      },
      onAttempt: ({ outcome, reasoningTokens }) => {
        this.#reasoningTokens += reasoningTokens;
        hasOnlyText = outcome.type === 'answer';
      },
      onLoopEvent: ({ type }) => {
        if (type !== 'retry') return;
        textEnd = undefined;
        streamed?.retry();
        if (this.#send) this.#send({ type });
        else Object.assign(this.#said, saidBefore);
      },
      judge: (outcome) => {
        if (outcome.type === 'calls') return { result: { finish: 'tool-calls', calls: outcome.calls } };
        if (streamed && outcome.type === 'object') this.#say('text', streamed.end(outcome.value));
        return { result: { finish: 'stop', calls: [] } };
      },
    });
    return sends === 'calls' && hasOnlyText ? undefined : ending;
  }

  #say(type: 'text' | 'reasoning', text: string): void {
    this.#said[type] += text;
    if (text) this.#send?.({ type, text });
  }
}
