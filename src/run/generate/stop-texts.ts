/**
 * The `stop` option binds a turn's answer, and never its reasoning, a call or an object. Only a turn's reader can tell
 * those apart, so this works on the reader's events. Where the answer reaches a stop text, the output is cut there too,
 * and is left a well-formed turn, so that an app's own reader takes it for a shorter answer.
 */

export interface ReadEvent {
  readonly type: string;
  readonly text?: string;
}

/** A stretch of a turn's output, and the events that were read from it. */
export interface Passage<Event> {
  output: string;
  events: Event[];
}

/** One character of a JSON string, as it is written. */
const JSON_CHARACTER = /\\u.{4}|\\.|./gs;

/** Passes a turn on, holding back whatever may be the start of a stop text. */
export class StopTexts<Event extends ReadEvent> {
  /** Whether the answer has reached a stop text. Nothing passes after that. */
  isReached = false;
  readonly #texts: readonly string[];
  readonly #isEnveloped: boolean;
  #held: Passage<Event> = { output: '', events: [] };
  /** The text that the held events end with. */
  #answer = '';

  constructor(texts: readonly string[], isEnveloped: boolean) {
    this.#texts = texts;
    this.#isEnveloped = isEnveloped;
  }

  /**
   * Gives what is now known to come before any stop text. It must get one character at a time, so that the output never
   * runs ahead of the answer that was read from it.
   */
  pass(character: string, events: readonly Event[]): Passage<Event> {
    this.#held.output += character;
    const tail = this.#hold(events);
    if (tail) return this.#cut(tail);
    return events.length > 0 && !this.#mayBeStarting() ? this.#take() : { output: '', events: [] };
  }

  /** Gives the rest, with the events that a reader holds back until the output has ended. */
  end(events: readonly Event[]): Passage<Event> {
    const tail = this.#hold(events);
    if (!tail) return this.#take();
    if (this.#isEnveloped) this.#held.output = this.#held.output.replace(/"\s*\}[^"]*$/, '');
    return this.#cut(tail);
  }

  /** Gives the answer from its first stop text on, if it now has one. */
  #hold(events: readonly Event[]): string {
    this.#held.events.push(...events);
    for (const { type, text } of events) this.#answer = type === 'text' ? this.#answer + text : '';
    const start = Math.min(...this.#texts.map((text) => this.#answer.indexOf(text)).filter((index) => index >= 0));
    return this.#answer.slice(start);
  }

  #mayBeStarting(): boolean {
    const answer = this.#answer;
    return this.#texts.some((text) => {
      for (let start = Math.max(0, answer.length - text.length + 1); start < answer.length; start++) {
        if (text.startsWith(answer.slice(start))) return true;
      }
      return false;
    });
  }

  #cut(tail: string): Passage<Event> {
    this.isReached = true;
    const text = this.#answer.slice(0, -tail.length);
    const { output, events } = this.#take();
    const [first] = events.splice(events.findLastIndex(({ type }) => type !== 'text') + 1);
    if (text) events.push({ ...first, text });
    // An envelope holds the answer as a JSON string, which must be closed again.
    if (this.#isEnveloped)
      return { output: `${output.match(JSON_CHARACTER)?.slice(0, -tail.length).join('')}"}`, events };
    return { output: output.slice(0, Math.max(0, output.lastIndexOf(tail))), events };
  }

  #take(): Passage<Event> {
    const held = this.#held;
    this.#held = { output: '', events: [] };
    this.#answer = '';
    return held;
  }
}
