import { parseTemplate } from '../../formats/parse-template.js';
import { SAMPLES, standInSource } from '../../formats/testing/samples.js';
import { compilePlan } from '../plan.js';

export const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });

export const STRING = { type: 'string' };

export const QUESTION = [{ role: 'user', content: 'Well?' }];

export const templateOf = (title) => parseTemplate(standInSource(SAMPLES.find((each) => each.title === title).signs));

/** A turn in a format, or of a template, with tools given as their schemas. */
export function turnOf(format, schemas, { refusals, ...options } = {}) {
  const template = typeof format === 'string' ? templateOf(format) : format;
  const tools = Object.fromEntries(Object.entries(schemas).map(([name, input]) => [name, { input }]));
  return compilePlan({ template, tools, refusals }).createTurn({ messages: QUESTION, ...options });
}

/** The outcome of some chunks, with every event that they gave. */
export function read(turn, chunks, options) {
  const reader = turn.createReader();
  const events = [chunks].flat().flatMap((chunk) => reader.feed(chunk));
  const outcome = reader.complete(options);
  return { ...outcome, events: [...events, ...outcome.events] };
}

/** The calls of an outcome as [name, input], or else what went wrong. */
export const callsOf = (outcome) =>
  outcome.calls?.map(({ name, input }) => [name, input]) ?? outcome.error?.message ?? outcome.type;

export const streamed = ({ events }, type = 'text') =>
  events
    .filter((event) => event.type === type)
    .map((event) => event.text)
    .join('');

/** An assistant turn with calls, given as [id, name, input]. */
export const callMessage = (...calls) => ({
  role: 'assistant',
  content: null,
  tool_calls: calls.map(([id, name, input]) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  })),
});

export const resultMessage = (id, content) => ({ role: 'tool', tool_call_id: id, content });
