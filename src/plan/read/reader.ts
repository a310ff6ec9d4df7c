import { JSON_SYNTAX, NOTHING } from '../../automaton/grammar.js';
import { ToolmaskError } from '../../errors.js';
import { formStart, openers } from '../../formats/call-form.js';
import { ENVELOPE_END, ENVELOPE_START } from '../../formats/families/envelope.js';
import type { CallForm } from '../../formats/format.js';
import { readCalls } from '../../formats/read/calls.js';
import type { Reading } from '../../formats/read/cursor.js';
import { readString } from '../../formats/read/strings.js';
import { escapePattern } from '../../formats/wording.js';
import { BOOLEAN, checkOptions } from '../../options.js';
import { textEnds } from '../grammar/turn-grammar.js';
import type { TurnRules } from '../grammar/turn-rules.js';
import { CallCollector, type CallDeltaEvent, type MeantCall, type ParsedCall } from './call-collector.js';
import { type OutcomeBase, OutputStream, readAsAnswer, readReasoning, type TextDeltaEvent } from './output-stream.js';
import type { UnmetValue } from './unmet-value.js';

/** Each opener in the reasoning is tried as the start of the calls, and that must not take quadratic time. */
const MOST_OPENERS = 64;

export type ReaderEvent = TextDeltaEvent | CallDeltaEvent;

export type Outcome = OutcomeBase<ReaderEvent> &
  (
    | { type: 'answer' }
    | { type: 'refusal' }
    | { type: 'calls'; calls: ParsedCall[] }
    | {
        type: 'invalid';
        error: ToolmaskError;
        /** @internal The call in which the model meant something that is not allowed. */
        meant?: MeantCall;
      }
  );

/** Reads one turn's output as it streams in. It checks everything itself, so it works without the mask. */
export interface Reader {
  feed(text: string): ReaderEvent[];
  /** Ends the turn. Set `truncated` if the output was cut off, by a token limit or an abort. */
  complete(options?: { truncated?: boolean }): Outcome;
  /** @internal How many calls are whole so far. */
  readonly callCount: number;
  /** @internal Whether the calls stood inside the reasoning. */
  readonly calledInReasoning: boolean;
  /** @internal Whether the turn must call a tool. */
  readonly mustCall: boolean;
  /** @internal Whether the answer is a JSON string in an envelope. */
  readonly isEnveloped: boolean;
  /** @internal Takes the place of `complete` for a turn whose answer has reached a `stop` text. */
  stopAnswer(): Outcome;
  /** @internal Takes the place of `complete` for a turn that ended where the model meant what is not allowed. */
  breakOff(unmet: UnmetValue): Outcome;
}

export class TurnReader implements Reader {
  private readonly output = new OutputStream<CallDeltaEvent>();
  private readonly collector: CallCollector;
  private readonly rules: TurnRules;
  private refused = false;
  calledInReasoning = false;

  constructor(rules: TurnRules) {
    this.rules = rules;
    this.collector = new CallCollector(rules, (event) => this.output.emit(event));
    this.output.start(rules.enveloped ? this.readEnvelopedTurn() : this.readTurn());
  }

  feed(text: string): ReaderEvent[] {
    this.output.feed(text);
    if (!this.output.error) this.collector.progress(text.length);
    return this.output.takeEvents();
  }

  complete(options?: { truncated?: boolean }): Outcome {
    const { truncated = false } = checkOptions(options, { truncated: BOOLEAN });
    this.output.mustFinish ||= this.mustCall || this.isEnveloped;
    this.output.end(truncated);
    if (!truncated) this.readCallsInReasoning();
    return this.outcome();
  }

  stopAnswer(): Outcome {
    return this.outcome();
  }

  private outcome(): Outcome {
    const { output, collector, rules } = this;
    const { calls } = collector;
    if (output.error) return { type: 'invalid', error: collector.attribute(output.error), ...output.summary() };
    if (calls.length > 0) return { type: 'calls', calls, ...output.summary() };
    output.release('text');
    if (!rules.required) return { type: this.refused ? 'refusal' : 'answer', ...output.summary() };
    const error = new ToolmaskError('missing-call', 'This turn must call a tool.');
    return { type: 'invalid', error, ...output.summary() };
  }

  get callCount(): number {
    return this.collector.calls.length;
  }

  get mustCall(): boolean {
    return this.rules.required;
  }

  get isEnveloped(): boolean {
    return this.rules.enveloped;
  }

  breakOff(unmet: UnmetValue): Outcome {
    return { type: 'invalid', ...this.collector.explain(unmet), ...this.output.summary() };
  }

  /**
   * Some models make their calls before they close their reasoning, and then say nothing more. The calls that the
   * reasoning ends in are then the turn's. One that the model reasoned on from may have been given up, so it is asked.
   */
  private readCallsInReasoning(): void {
    const { output, collector, rules } = this;
    const { text, reasoning } = output.said;
    if (output.error || text || collector.calls.length > 0 || rules.enveloped || rules.callable.length === 0) return;
    const starts = rules.forms.flatMap((form) =>
      openers([form]).flatMap((word) =>
        [...reasoning.matchAll(RegExp(escapePattern(word), 'g'))].map(({ index }) => index),
      ),
    );
    if (starts.length === 0) return;
    output.error = new ToolmaskError('malformed-output', 'The reply has only reasoning. Make any call after it.');
    for (const start of starts.sort((a, b) => a - b).slice(0, MOST_OPENERS)) {
      const reader = new TurnReader({ ...rules, start: { state: 'closed' } });
      reader.feed(reasoning.slice(start));
      const outcome = reader.complete();
      if (outcome.type === 'invalid' && outcome.error.code !== 'malformed-output') output.error = outcome.error;
      // Reasoning may only speak of the marker.
      else if (reader.callCount === 0) continue;
      if (outcome.type !== 'calls' || outcome.text) return;
      this.calledInReasoning = true;
      output.error = undefined;
      output.cutReasoning(start);
      collector.calls.push(...outcome.calls);
      for (const { id, name, arguments: input } of outcome.calls)
        output.emit({ type: 'call-delta', id, name, input: JSON.parse(input) });
      return;
    }
  }

  private readonly onText = (text: string): void => this.output.write('text', text);

  private *readTurn(): Reading {
    const { output, rules } = this;
    const { cursor } = output;
    const leadingSpace = yield* cursor.skipSpace();
    if (!(yield* readReasoning(output, rules.framing, rules.start))) this.onText(leadingSpace);
    for (;;) {
      const form = (yield* this.formThatStarts()) ?? (yield* this.readText());
      if (form === 'over') return;
      if (!form) continue;
      output.mustFinish = true;
      yield* readCalls(cursor, form, this.collector);
    }
  }

  /** Reads a stretch of text, and gives the form of the call that ends it, if one does. */
  private *readText(): Reading<CallForm | 'over' | undefined> {
    const { cursor } = this.output;
    const { forms, framing } = this.rules;
    const ends = textEnds(this.rules);
    if (framing.answer) yield* cursor.accept(framing.answer.open);
    yield* cursor.takeUntil(ends, this.onText);
    const end = yield* cursor.seesOneOf(ends);
    if (!end || framing.stop.includes(end)) return 'over';
    // An opener commits to a call, even if what follows it fits no form.
    const opened = forms.find((form) => openers([form]).includes(end));
    if (opened) return (yield* this.formThatStarts()) ?? opened;
    if (!(yield* cursor.accept(framing.answer?.close ?? end))) yield* cursor.accept(end);
  }

  private *formThatStarts(): Reading<CallForm | undefined> {
    for (const form of this.rules.forms) if (yield* this.output.cursor.seesWording(formStart(form))) return form;
  }

  private *readEnvelopedTurn(): Reading {
    const { output, rules } = this;
    yield* readReasoning(output, rules.framing, rules.start);
    yield* readAsAnswer(output, rules.framing, this.readEnvelope());
  }

  private *readEnvelope(): Reading {
    const { cursor } = this.output;
    const [form] = this.rules.forms;
    if (yield* cursor.seesWording(form.open ?? NOTHING)) return yield* readCalls(cursor, form, this.collector);
    this.refused = this.rules.refusals && (yield* cursor.accept(ENVELOPE_START.refusal));
    if (!this.refused && !(yield* cursor.accept(ENVELOPE_START.text))) {
      throw cursor.unexpected('{"text": …} or {"tool_calls": […]}');
    }
    yield* readString(cursor, JSON_SYNTAX, '"', this.onText);
    yield* cursor.expect(ENVELOPE_END);
  }
}
