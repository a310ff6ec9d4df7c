import { JSON_SYNTAX, value } from '../automaton/grammar.js';
import type { ToolmaskError } from '../errors.js';
import { formatOf } from '../formats/detect.js';
import type { Reading } from '../formats/read/cursor.js';
import { PartialValue } from '../formats/read/partial-value.js';
import { readValue } from '../formats/read/value.js';
import { describeObject } from '../formats/write/instructions.js';
import type { SchemaInput } from '../schema/libraries/to-json-schema.js';
import { getOrMake } from '../schema/memo.js';
import { joinParts, type Message } from '../template/messages.js';
import type { ChatTemplate } from '../template/template.js';
import { type AutomatonCache, createAutomatonCache } from './grammar/automaton-cache.js';
import {
  asAnswer,
  type Framing,
  framed,
  framingOf,
  type ReasoningStart,
  startReasoning,
  type Thinking,
  thinkingSwitch,
} from './grammar/framing.js';
import { turnAutomaton } from './grammar/reasoning-room.js';
import { writePrompt } from './prompt/write-prompt.js';
import {
  type OutcomeBase,
  OutputStream,
  readAsAnswer,
  readReasoning,
  type TextDeltaEvent,
} from './read/output-stream.js';
import { explainUnmet, type UnmetValue } from './read/unmet-value.js';
import { type PreparedSchema, prepareSchema } from './tools/prepared-schema.js';
import type { Turn } from './turn.js';

interface PartialEvent {
  type: 'partial';
  value: unknown;
}

/** `text` events carry the value's JSON source. */
export type ObjectEvent = TextDeltaEvent | PartialEvent;

export type ObjectOutcome = OutcomeBase<ObjectEvent> &
  ({ type: 'object'; value: unknown } | { type: 'invalid'; error: ToolmaskError; written: string });

interface ObjectReader {
  feed(text: string): ObjectEvent[];
  complete(options?: { truncated?: boolean }): ObjectOutcome;
  breakOff(unmet: UnmetValue): ObjectOutcome;
}

interface ObjectTurnOptions {
  template: ChatTemplate;
  schema: SchemaInput;
  messages: readonly Message[];
  thinking?: Thinking;
}

const cachesBySchema = new WeakMap<PreparedSchema, AutomatonCache>();

/** A turn whose answer is one JSON value that fits a schema. */
export function createObjectTurn({
  template,
  schema: input,
  messages,
  thinking,
}: ObjectTurnOptions): Turn<ObjectReader> {
  const schema = prepareSchema(input, 'object');
  const format = formatOf(template);
  const framing = framingOf(template, format);
  const instructions = describeObject(schema.shown);
  const prompt = writePrompt({ template, format, messages, instructions, thinking: thinkingSwitch(thinking) });
  const { parts, start } = startReasoning(prompt.parts, framing, thinking, false);
  const cached = getOrMake(cachesBySchema, schema, () => createAutomatonCache(schema.report));
  return {
    prompt: joinParts(parts),
    parts,
    stop: framing.stop,
    images: prompt.images,
    automaton: turnAutomaton(start, (at) =>
      cached([framing, at], () => framed(asAnswer(value(schema.node), framing), framing, at)),
    ),
    createReader: () => createObjectReader(schema, framing, start),
  };
}

function createObjectReader(schema: PreparedSchema, framing: Framing, start: ReasoningStart): ObjectReader {
  const output = new OutputStream<PartialEvent>();
  const { cursor } = output;
  const partial = new PartialValue();
  let result: unknown;

  function* readJson(): Reading {
    yield* cursor.skipSpace();
    cursor.tap = (text) => output.write('text', text);
    result = yield* readValue({ cursor, syntax: JSON_SYNTAX, partial }, schema.node.shapes);
    cursor.tap = undefined;
    const error = schema.check(result);
    if (error) throw error;
    output.emit({ type: 'partial', value: structuredClone(result) });
  }
  function* readTurn(): Reading {
    yield* readReasoning(output, framing, start);
    yield* readAsAnswer(output, framing, readJson());
  }
  output.mustFinish = true;
  output.start(readTurn());

  return {
    feed(text) {
      output.feed(text);
      const soFar = result === undefined && !output.error ? partial.snapshot(text.length) : undefined;
      if (soFar !== undefined) output.emit({ type: 'partial', value: soFar });
      return output.takeEvents();
    },
    complete({ truncated = false } = {}) {
      output.end(truncated);
      const { error } = output;
      const summary = output.summary();
      return error
        ? { type: 'invalid', error, written: summary.text, ...summary }
        : { type: 'object', value: result, ...summary };
    },
    breakOff(unmet) {
      const { input, error } = explainUnmet(partial, schema, unmet);
      return { type: 'invalid', error, written: JSON.stringify(input), ...output.summary() };
    },
  };
}
