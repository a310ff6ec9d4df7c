/**
 * The `stop` option binds a turn's answer, and never its reasoning, a call or an object. Only a turn's reader can tell
 * those apart, so a reader of its own follows the output. Where the answer reaches a stop text, the output is cut there
 * and is left a well-formed turn, so that every later reader takes it for a shorter answer.
 */
import type { OutputReader } from './read-turn.js';

type TextReader = Pick<
  OutputReader<{ type: string; text?: string }, { type: string; events: readonly { type: string; text?: string }[] }>,
  'feed' | 'complete'
>;

/** One character of a JSON string, as it is written. */
const JSON_CHARACTER = /\\u.{4}|\\.|./gs;

/** For a turn that has no reader, and is all free text. */
export const PLAIN_READER: TextReader = {
  feed: (text) => [{ type: 'text', text }],
  complete: () => ({ type: 'answer', events: [] }),
};

/** Passes a turn's output on, holding back whatever may be the start of a stop text. */
export class StopTexts {
  /** Whether the answer has reached a stop text. Nothing passes after that. */
  isReached = false;
  readonly #texts: readonly string[];
  readonly #reader: TextReader;
  /** The output that has not been passed on, and the answer's text that was read from it. */
  #output = '';
  #answer = '';

  constructor(texts: readonly string[], reader: TextReader) {
    this.#texts = texts;
    this.#reader = reader;
  }

  /** Takes more output, and gives what is now known to come before any stop text. */
  pass(piece: string): string {
    let passed = '';
    // One character at a time, so that the output never runs ahead of the answer that was read from it.
    for (const character of piece) {
      if (this.isReached) break;
      this.#output += character;
      const events = this.#reader.feed(character);
      const tail = this.#read(events);
      if (tail) passed += this.#cut(tail, this.#reader.complete({ truncated: false }).type === 'invalid');
      else if (events.length > 0 && !this.#mayBeStarting()) passed += this.#take();
    }
    return passed;
  }

  /** Gives the rest, once the output has ended. A reader holds trailing whitespace back until then. */
  end(): string {
    if (this.isReached) return '';
    const tail = this.#read(this.#reader.complete({ truncated: false }).events);
    if (!tail) return this.#take();
    const isInEnvelope = !this.#output.endsWith(tail);
    if (isInEnvelope) this.#output = this.#output.replace(/"\s*\}[^"]*$/, '');
    return this.#cut(tail, isInEnvelope);
  }

  /** Gives the answer from its first stop text on, if it now has one. */
  #read(events: readonly { type: string; text?: string }[]): string | undefined {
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

  /** An envelope holds the answer as a JSON string, which must be closed again. */
  #cut(tail: string, isInEnvelope: boolean): string {
    this.isReached = true;
    const output = this.#take();
    if (isInEnvelope) return `${output.match(JSON_CHARACTER)?.slice(0, -tail.length).join('')}"}`;
    return output.slice(0, Math.max(0, output.lastIndexOf(tail)));
  }

  #take(): string {
    const output = this.#output;
    this.#output = '';
    this.#answer = '';
    return output;
  }
}
