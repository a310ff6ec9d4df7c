/**
 * The one pass over a model's reply. The turn's reader gets it token by token, so the same pass that yields the events
 * also tells which call each token belongs to, which tokens are reasoning, and where the answer reaches a stop text.
 */
import type { UnmetValue } from '../../plan/read/unmet-value.js';
import type { Ending, EngineOutput } from '../engine.js';
import { type Passage, type ReadEvent, StopTexts } from './stop-texts.js';

export interface ReadOutcome<Event> {
  readonly type: string;
  readonly text: string;
  readonly events: readonly Event[];
}

/** What the reader of a chat's turn and the reader of an object have in common. The optional members are a chat's. */
export interface OutputReader<Event, Outcome> {
  feed(text: string): readonly Event[];
  complete(options: { truncated: boolean }): Outcome;
  breakOff(unmet: UnmetValue): Outcome;
  stopAnswer?(): Outcome;
  readonly callCount?: number;
  readonly calledInReasoning?: boolean;
  readonly mustCall?: boolean;
  readonly isEnveloped?: boolean;
}

export class TurnReading<Event extends ReadEvent, Outcome extends ReadOutcome<Event>> {
  /** Whether the latest event was reasoning. */
  isReasoning = false;
  readonly #reader: OutputReader<Event, Outcome>;
  readonly #stopTexts: StopTexts<Event> | undefined;
  /** For each call, the product of its tokens' chances. The last entry is for what follows the last whole call. */
  readonly #chances: number[] = [];
  #tokenCount = 0;
  #reasoning?: { first: number; last: number };
  /** How far the tokens' texts are ahead of the output, of which the engine holds back what may be a stop marker. */
  #lag = 0;
  #answer = '';

  constructor(reader: OutputReader<Event, Outcome>, stop: readonly string[]) {
    this.#reader = reader;
    if (stop.length > 0 && reader.stopAnswer) this.#stopTexts = new StopTexts(stop, reader.isEnveloped ?? false);
  }

  get isAtStopText(): boolean {
    return this.#stopTexts?.isReached ?? false;
  }

  /** How many tokens there were from the first to the last that yielded reasoning. */
  get reasoningTokens(): number {
    return this.#reasoning ? this.#reasoning.last - this.#reasoning.first + 1 : 0;
  }

  /**
   * How likely the model found each call, as the product of its tokens' chances. The marker that opens a call counts
   * towards that call, and the choice to end the turn counts towards the last one.
   */
  get confidences(): number[] {
    const count = this.#reader.callCount ?? 0;
    // The tokens of reasoning are not weighed, so nothing is known of a call among them.
    if (this.#reader.calledInReasoning) return Array(count).fill(0);
    const chanceOf = (index: number) => this.#chances[index] ?? 1;
    return Array.from({ length: count }, (_, index) => chanceOf(index) * (index === count - 1 ? chanceOf(count) : 1));
  }

  /** Reads one step's output, and gives what can be passed on. */
  add({ tokens, chances, text }: EngineOutput): Passage<Event> {
    const passage: Passage<Event> = { output: '', events: [] };
    let done = 0;
    for (const [index, token] of tokens.entries()) {
      const piece = text.slice(done, done + this.#lag + token.text.length);
      done += piece.length;
      this.#lag += token.text.length - piece.length;
      const call = this.#reader.callCount ?? 0;
      const types = this.#feed(piece, passage);
      if (types.every((type) => type === 'call-delta'))
        this.#chances[call] = (this.#chances[call] ?? 1) * chances[index];
      const at = this.#tokenCount++;
      if (types.includes('reasoning')) this.#reasoning = { first: this.#reasoning?.first ?? at, last: at };
    }
    // What is left was held back earlier, or is a value at which the turn was broken off.
    this.#feed(text.slice(done), passage);
    this.#lag = Math.max(0, this.#lag - (text.length - done));
    return passage;
  }

  /** Ends the reading. Anything but the model's own end of turn counts as truncated. */
  end({ finish, unmet }: Ending): Passage<Event> & { outcome: Outcome } {
    const reader = this.#reader;
    const passage: Passage<Event> = { output: '', events: [] };
    const stopped = this.isAtStopText ? reader.stopAnswer?.() : undefined;
    const outcome = stopped ?? (unmet && reader.breakOff(unmet)) ?? reader.complete({ truncated: finish !== 'end' });
    if (!stopped)
      this.#pass(this.#stopTexts?.end(outcome.events) ?? { output: '', events: [...outcome.events] }, passage);
    return { ...passage, outcome: this.isAtStopText ? { ...outcome, text: this.#answer } : outcome };
  }

  /** Gives the types of the events that the text yields. */
  #feed(text: string, passage: Passage<Event>): string[] {
    const types: string[] = [];
    for (const piece of this.#stopTexts ? text : [text]) {
      if (!piece || this.isAtStopText) break;
      const events = [...this.#reader.feed(piece)];
      types.push(...events.map(({ type }) => type));
      this.#pass(this.#stopTexts?.pass(piece, events) ?? { output: piece, events }, passage);
    }
    if (types.length > 0) this.isReasoning = types.at(-1) === 'reasoning';
    return types;
  }

  #pass({ output, events }: Passage<Event>, passage: Passage<Event>): void {
    passage.output += output;
    for (const event of events) {
      if (event.type === 'text') this.#answer += event.text;
      join(passage.events, event);
    }
  }
}

/** Adds an event to a step's events. Pieces of text run together, and a snapshot replaces the one before it. */
function join<Event extends ReadEvent & { id?: string }>(events: Event[], event: Event): void {
  const { type, id, text } = event;
  const stale = text === undefined ? events.findIndex((each) => each.type === type && each.id === id) : -1;
  if (stale >= 0) events.splice(stale, 1);
  const last = events.at(-1);
  if (text !== undefined && last?.type === type) events[events.length - 1] = { ...event, text: last.text + text };
  else events.push(event);
}
