/** Answers questions about a call form that the grammar and the reader both ask. */
import { type Grammar, NOTHING, sequence } from '../automaton/grammar.js';
import { type CallForm, type CallSlot, NAME } from './format.js';
import { firstWords, jsonKey, opening } from './wording.js';

const SLOT_KINDS: readonly string[] = ['name', 'serial', 'object', 'list', 'json-call'] satisfies CallSlot['kind'][];

export const isSlot = (piece: Grammar | CallSlot): piece is CallSlot => SLOT_KINDS.includes(piece.kind);

export const JSON_CALL_START = sequence(opening('{'), jsonKey('name'));

/** The fixed wording that some pieces start with. */
export function wordingBeforeSlot(pieces: readonly (Grammar | CallSlot)[]): Grammar {
  const slot = pieces.find(isSlot);
  const wording = pieces.slice(0, slot && pieces.indexOf(slot)) as Grammar[];
  return sequence(...wording, slot?.kind === 'json-call' ? JSON_CALL_START : NOTHING);
}

/** The wording that commits the model to this form. */
export const formStart = (form: CallForm): Grammar => sequence(form.open ?? NOTHING, wordingBeforeSlot(form.call));

/** The words that open a call in the middle of text. */
export const openers = (forms: readonly CallForm[]): string[] => [
  ...new Set(forms.flatMap((form) => (form.leading ? [] : (form.opener ?? firstWords(formStart(form)))))),
];

/** The words that end an unquoted name. None if the form quotes its names. */
export function nameEnds({ call }: CallForm): string[] {
  if (!call.includes(NAME)) return [];
  const rest = call.slice(call.indexOf(NAME) + 1);
  const next = firstWords(wordingBeforeSlot(rest));
  const slot = rest.find(isSlot);
  // A plain word, such as `json`, could be part of the name but for the space before it.
  if (next.length > 0 || !slot) return next.map((word) => (/^\w/.test(word) ? ` ${word}` : word));
  return slot.kind === 'list' ? firstWords(slot.layout.beforeKey, wordingAfter(call, slot)) : ['{'];
}

/** The fixed wording between a slot and the next one. */
export const wordingAfter = (call: CallForm['call'], slot: CallSlot): Grammar =>
  wordingBeforeSlot(call.slice(call.indexOf(slot) + 1));

/** How the form writes a call's arguments. */
export function argumentSlot({ call }: CallForm): CallSlot | undefined {
  return call.filter(isSlot).findLast((slot) => slot.kind === 'object' || slot.kind === 'list');
}
