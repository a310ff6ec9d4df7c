/**
 * Holds each field to what the message offers. The prompt shows a field as a plain string, and stays the same. Only the
 * mask changes: a field may have one of its candidates, or the empty string for none.
 */
import { memoise } from '../schema/memo.js';
import type { ObjectShape, Property, Shape, ValueNode } from '../schema/normal-form/normal-form.js';
import type { Candidate } from './candidates.js';
import type { NamedField } from './field.js';
import type { Form } from './form.js';
import { stretchesOf } from './text/stretches.js';
import { isSameSpan, wordsOf } from './text/words.js';

/** The most words of one candidate whose parts are offered too. */
const MOST_WORDS = 8;

/** Every field that takes the user's words shares one language, and so one table in the automaton. */
const recently = memoise<ReturnType<typeof stretchesOf>>(1);

export async function narrow(node: ValueNode, form: Form): Promise<ValueNode> {
  const { fields, request } = form;
  const recalled = await Promise.all(fields.map((field) => form.recall(field)));
  const whole = node.shapes[0] as ObjectShape;
  const properties = whole.properties.flatMap((property): Property | [] => {
    const field = fields.find(({ name }) => name === property.name);
    if (!field) return property;
    const shapes = shapesOf(field, form.candidates(field), request.text, recalled[fields.indexOf(field)]?.label);
    if (shapes.length === 0) return [];
    const { pointer } = property.value;
    const one = nodeOf(pointer, [...(field.optional ? ['', null] : ['']).map(listed), ...shapes]);
    const several: Shape = { kind: 'array', prefix: [], items: one, min: 0, max: Infinity, unique: false, loose: [] };
    return { ...property, value: field.many ? nodeOf(pointer, [several]) : one, required: !field.optional };
  });
  const min = properties.filter(({ required }) => required).length;
  return nodeOf(node.pointer, [{ ...whole, properties, min, max: properties.length }]);
}

const listed = (value: string | null): Shape => ({ kind: 'literal', value, isCandidate: true, loose: [] });

const nodeOf = (pointer: string, shapes: Shape[]): ValueNode => ({ pointer, shapes, simplest: shapes[0] });

function shapesOf(field: NamedField, candidates: readonly Candidate[], text: string, recalled = ''): Shape[] {
  const spellings = candidates.flatMap(({ value, spellings = [] }) => [value.label, ...spellings]);
  const texts = new Set([...spellings, recalled, ...(field.read ? [] : partsOf(candidates, text))]);
  texts.delete('');
  const shapes = [...texts].map(listed);
  if (!field.read || !text.trim()) return shapes;
  const language = recently(text, () => stretchesOf(text));
  return [...shapes, { kind: 'string', language, min: 0, max: Infinity, loose: [] }];
}

/** Each candidate's words, and each run of them that no other candidate has, since a model copies "9th" of "on the 9th". */
function partsOf(candidates: readonly Candidate[], text: string): string[] {
  const places = candidates.filter((one, at) => at === candidates.findIndex((other) => isSameSpan(one, other)));
  const wholes = places.map(({ start, end }) => text.slice(start, end).trim());
  const parts = wholes.flatMap((whole) => {
    const words = wordsOf(whole).slice(-MOST_WORDS);
    return [...new Set(words.flatMap(({ start }, at) => words.slice(at).map(({ end }) => whole.slice(start, end))))];
  });
  return [...wholes, ...parts.filter((part) => parts.indexOf(part) === parts.lastIndexOf(part))];
}
