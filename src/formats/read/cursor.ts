/**
 * The readers of this folder parse a model's output while it streams in. Each is a generator that reads as a plain
 * recursive-descent parser does, and yields whenever it needs text that has not come yet. The caller pushes the next
 * chunk to the cursor and resumes the generator, so no text is parsed twice.
 */
import type { Grammar } from '../../automaton/grammar.js';
import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { escapePattern, spell, spellings, type Words } from '../wording.js';

/** A parse that pauses whenever it needs text that has not come yet. */
export type Reading<Result = void> = Generator<void, Result, void>;

/** A position in streamed text. What has been read is dropped, so the work is linear in the length of the text. */
export class Cursor {
  /** If set, it is called with all text as it is taken. */
  tap?: (text: string) => void;
  private buffer = '';
  private at = 0;
  /** The first half of a surrogate pair, until its second comes. */
  private half = '';
  private ended = false;

  push(chunk: string): void {
    const text = this.half + chunk;
    this.half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    this.buffer = this.buffer.slice(this.at) + text.slice(0, text.length - this.half.length);
    this.at = 0;
  }

  /** No more text will come, so no reading pauses again. */
  end(): void {
    this.buffer += this.half;
    this.ended = true;
  }

  get unread(): string {
    return this.buffer.slice(this.at);
  }

  /** The character `offset` ahead, or '' at the end. */
  *peek(offset = 0): Reading<string> {
    while (this.at + offset >= this.buffer.length && !this.ended) yield;
    return this.buffer.charAt(this.at + offset);
  }

  /** The next `length` characters, or fewer at the end. */
  *take(length: number): Reading<string> {
    yield* this.peek(length - 1);
    return this.advance(length);
  }

  /** Takes a run of characters, given as a sticky pattern, and hands it to `onText` as it comes. */
  *takeWhile(run: RegExp, onText?: (text: string) => void): Reading<string> {
    let taken = '';
    for (;;) {
      run.lastIndex = this.at;
      const text = this.advance(run.exec(this.buffer)?.[0].length ?? 0);
      if (text) onText?.(text);
      taken += text;
      if (this.at < this.buffer.length || this.ended) return taken;
      yield;
    }
  }

  skipSpace(): Reading<string> {
    return this.takeWhile(/\s*/y);
  }

  /** Takes the text before the first of `words`, or before the end. What may be the start of a word is held back. */
  *takeUntil(words: readonly string[], onText?: (text: string) => void): Reading<string> {
    const search = new RegExp([...words.map(escapePattern), '$'].join('|'), 'g');
    let taken = '';
    for (;;) {
      search.lastIndex = this.at;
      const found = search.exec(this.buffer)?.index ?? this.buffer.length;
      const done = found < this.buffer.length || this.ended;
      const text = this.advance((done ? found : this.startOfPartialWord(words)) - this.at);
      if (text) onText?.(text);
      taken += text;
      if (done) return taken;
      yield;
    }
  }

  /** Whether `word` comes next, `offset` ahead. */
  *sees(word: string, offset = 0): Reading<boolean> {
    for (;;) {
      const next = this.buffer.slice(this.at + offset, this.at + offset + word.length);
      if (next === word || this.ended || !word.startsWith(next)) return next === word;
      yield;
    }
  }

  /** The one of `words` that comes next. */
  *seesOneOf(words: readonly string[]): Reading<string | undefined> {
    for (const word of words) if (yield* this.sees(word)) return word;
  }

  /** Whether the wording comes next, however it is spaced. */
  *seesWording(wording: Grammar): Reading<boolean> {
    return (yield* this.measure(wording)) !== undefined;
  }

  /** Skips whitespace, then takes a word or wording if it comes next. */
  *accept(wanted: string | Grammar): Reading<boolean> {
    yield* this.skipSpace();
    const length = yield* typeof wanted === 'string' ? this.measureWords([wanted]) : this.measure(wanted);
    this.advance(length ?? 0);
    return length !== undefined;
  }

  *expect(wanted: string | Grammar): Reading {
    if (yield* this.accept(wanted)) return;
    throw this.unexpected(typeof wanted === 'string' ? wanted : spell(wanted).trim());
  }

  unexpected(wanted: string, text: string = this.unread): ToolmaskError {
    const found = text ? JSON.stringify(text.slice(0, 20)) : 'the end of the output';
    return new ToolmaskError('malformed-output', `Expected ${wanted} but found ${found}.`);
  }

  private advance(length: number): string {
    const text = this.buffer.slice(this.at, this.at + length);
    this.at += text.length;
    this.tap?.(text);
    return text;
  }

  /** The length of the wording if it comes next. */
  private *measure(wording: Grammar): Reading<number | undefined> {
    for (const words of spellings(wording)) {
      const length = yield* this.measureWords(words);
      if (length !== undefined) return length;
    }
  }

  private *measureWords(words: Words): Reading<number | undefined> {
    let length = 0;
    for (const word of words) {
      while (length < LIMITS.lookahead && /\s/.test(yield* this.peek(length))) length++;
      if (!(yield* this.sees(word, length))) return undefined;
      length += word.length;
    }
    return length;
  }

  private startOfPartialWord(words: readonly string[]): number {
    const longest = Math.max(0, ...words.map((word) => word.length));
    let start = Math.max(this.at, this.buffer.length - longest);
    while (start < this.buffer.length && !words.some((word) => word.startsWith(this.buffer.slice(start)))) start++;
    return start;
  }
}
