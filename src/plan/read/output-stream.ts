import { NOTHING } from '../../automaton/grammar.js';
import { ToolmaskError } from '../../errors.js';
import { Cursor, type Reading } from '../../formats/read/cursor.js';
import { firstWords } from '../../formats/wording.js';
import type { Framing, ReasoningStart } from '../grammar/framing.js';

/** A piece of the answer or of the reasoning. It is never part of a marker. */
export interface TextDeltaEvent {
  type: 'text' | 'reasoning';
  text: string;
}

/** What every outcome has: the turn's whole text and reasoning, and the events that were held back until the end. */
export interface OutcomeBase<Event> {
  text: string;
  reasoning: string;
  events: Event[];
}

/** A turn's output as it streams in: the parse of it, and the text and events that have come of that. */
export class OutputStream<Event extends { type: string }> {
  readonly cursor = new Cursor();
  /** Whether something was begun that is worthless if it is cut off, such as a call. */
  mustFinish = false;
  error?: ToolmaskError;
  private events: (Event | TextDeltaEvent)[] = [];
  readonly said = { text: '', reasoning: '' };
  /** Trailing whitespace waits for more text, since it may be only the frame of a marker. */
  private readonly space = { text: '', reasoning: '' };
  private parse?: Reading;

  start(parse: Reading): void {
    this.parse = parse;
  }

  feed(text: string): void {
    if (typeof text !== 'string')
      throw new ToolmaskError('invalid-option', '`feed` takes a string. Decode bytes first.');
    if (!this.parse) return;
    this.cursor.push(text);
    this.resume();
  }

  end(truncated: boolean): void {
    if (truncated && (this.mustFinish || (this.parse && this.cursor.unread))) {
      this.error = new ToolmaskError('max-tokens', 'The output was cut off. Raise maxTokens, or ask for less.');
    } else {
      this.cursor.end();
      this.resume();
    }
    this.parse = undefined;
  }

  emit(event: Event): void {
    this.events.push(event);
  }

  write(type: TextDeltaEvent['type'], text: string): void {
    const body = text.trimEnd();
    if (body) this.release(type, body);
    this.space[type] += text.slice(body.length);
  }

  /** Sends the whitespace that was waiting, and `body` after it. */
  release(type: TextDeltaEvent['type'], body = ''): void {
    const text = this.space[type] + body;
    if (!text) return;
    this.space[type] = '';
    this.said[type] += text;
    const last = this.events.at(-1);
    if (last?.type === type) (last as TextDeltaEvent).text += text;
    else this.events.push({ type, text });
  }

  /** Takes the reasoning from `start` on out of the summary. Its events have gone out. */
  cutReasoning(start: number): void {
    this.said.reasoning = this.said.reasoning.slice(0, start).trimEnd();
  }

  takeEvents(): (Event | TextDeltaEvent)[] {
    const { events } = this;
    this.events = [];
    return events;
  }

  summary(): OutcomeBase<Event | TextDeltaEvent> {
    return { ...this.said, events: this.takeEvents() };
  }

  private resume(): void {
    try {
      if (this.parse?.next().done) this.parse = undefined;
    } catch (error) {
      if (!(error instanceof ToolmaskError)) throw error;
      this.error = error;
      this.parse = undefined;
    }
  }
}

type TextSink = Pick<OutputStream<never>, 'cursor' | 'write'>;

/** Reads a block of reasoning, if the turn starts with or inside one, and says whether it did. */
export function* readReasoning(output: TextSink, { reasoning }: Framing, { state }: ReasoningStart): Reading<boolean> {
  const { cursor } = output;
  if (!(yield* cursor.accept(reasoning.open)) && state !== 'open') return false;
  const closers = firstWords(reasoning.close);
  yield* cursor.skipSpace();
  yield* cursor.takeUntil(closers, (text) => output.write('reasoning', text));
  if (!(yield* cursor.accept(reasoning.close))) yield* cursor.accept(closers[0]);
  yield* cursor.skipSpace();
  return true;
}

/** Reads a turn that is one JSON value, which a model without the mask may put in a code fence. */
export function* readAsAnswer(output: TextSink, { answer, stop }: Framing, readJson: Reading): Reading {
  const { cursor } = output;
  yield* cursor.accept(answer?.open ?? NOTHING);
  const fenced = (yield* cursor.accept('```json')) || (yield* cursor.accept('```'));
  yield* readJson;
  if (fenced) yield* cursor.expect('```');
  yield* cursor.accept(answer?.close ?? NOTHING);
  if (!(yield* cursor.seesOneOf(stop)) && (yield* cursor.peek())) throw cursor.unexpected('the end of the output');
}
