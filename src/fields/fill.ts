/** Turns the words that the model wrote for each field into values. Words that are not the user's count as none. */
import type { Scene } from '../plan/tools/field-set.js';
import { isSameCandidate } from './candidates.js';
import { doubtOthersItems, dropOthersCounts } from './contradictions.js';
import type { NamedField } from './field.js';
import { Form, otherMembers, type Written } from './form.js';
import { consultItems, readWithValues } from './item-values.js';
import { placesMeant } from './pointing.js';
import { hasForm, latestCalls, wordSet } from './request.js';
import { clausesOf } from './routing/clauses.js';
import { fold, isSameSpan, overlap, placesOf, quotedIn, type Span, wordsOf } from './text/words.js';

/** How many of the words before a value may say which field it is for, as in "return on the 10th". */
const LEADING_WORDS = 3;

/** The more a field knows of what its words look like, the sooner it gets to claim them. */
export const surestFirst = (fields: readonly NamedField[]): NamedField[] =>
  fields.toSorted((a, b) => Number(!a.find) - Number(!b.find) || Number(!!a.read) - Number(!!b.read));

/** Fills the fields that the message names. */
export async function fillNamed(fields: readonly NamedField[], written: Written, scene: Scene): Promise<Form> {
  const others = wordSet(otherMembers(fields, written).map(([, value]) => JSON.stringify(value)));
  const form = await Form.start(fields, scene, others);
  const textsFor = ({ name }: NamedField) => [written[name]].flat().map((text) => String(text ?? '').trim());
  // In "give that one to Tomas", the name is spoken for before "that one" is weighed against the items that have it too.
  const isWhole = (field: NamedField) =>
    form.found(field).some(({ unsure, value }) => !unsure && textsFor(field).map(fold).includes(fold(value.label)));
  const freeTexts = fields.filter((other) => !other.find).flatMap(textsFor);
  const namedFirst = fields.toSorted((a, b) => Number(isWhole(b)) - Number(isWhole(a)));
  for (const field of surestFirst(namedFirst).filter((each) => !isDisputed(form, each, written))) {
    for (const text of new Set(textsFor(field))) {
      if (field.find && (await isFreeText(form, field, text, freeTexts))) continue;
      await follow(form, field, text, others);
    }
  }
  const pointedAt = fields.flatMap(textsFor).flatMap((text) => placesOf(text, form.request.text));
  for (const field of surestFirst(fields)) if (!form.has(field)) await takeUnclaimed(form, field, pointedAt);
  for (const field of fields) if (field.many && latestCalls(scene).length < 2) await takeListed(form, field);
  await consultItems(form);
  await doubtOthersItems(form);
  if (latestCalls(scene).length > 1) dropOthersCounts(form);
  dropBorrowed(form);
  return form;
}

/** A small model often stops before the end of a list. A name that stands alone after an item and "and" is on it. */
async function takeListed(form: Form, field: NamedField): Promise<void> {
  const { text } = form.request;
  const named = form.candidates(field).filter(({ unsure }) => !unsure);
  const clauses = await clausesOf(text, form.fields, named);
  for (const [at, clause] of clauses.entries()) {
    const [before, own] = [clauses[at - 1], clause].map((each) =>
      wordsOf(text).filter((word) => each && overlap(word, each)),
    );
    const goesOn = form.claims.some(
      (claim) => claim.field === field && before.slice(-1).some((word) => overlap(word, claim)),
    );
    const name = named.find((each) => own.every((word) => overlap(word, each)));
    if (clause.after === 'and' && goesOn && name) form.take(field, await form.readAt(field, name), name);
  }
}

/**
 * A small model copies one call's options to the next. So where a turn has as many calls as the message has sentences,
 * an optional value must come from a sentence in which the call has a required one.
 */
function dropBorrowed({ claims, values, request, scene }: Form): void {
  const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' }).segment(request.text);
  if (latestCalls(scene).length < 2 || [...sentences].length !== latestCalls(scene).length) return;
  const sentenceOf = ({ start }: Span) => sentences.containing(start)?.index;
  const own = claims.filter(({ field }) => !field.optional).map(sentenceOf);
  for (const claim of own.length > 0 ? claims : [])
    if (!own.includes(sentenceOf(claim))) values.delete(claim.field.name);
}

/** Reads a call's arguments as if they were the message. What "it" or a default stood for is not known, so it is asked. */
export async function fillFromArguments(fields: readonly NamedField[], written: Written, scene: Scene): Promise<Form> {
  const said = ({ name }: NamedField) => [written[name] ?? []].flat().join('\n');
  const messages = [{ role: 'user' as const, content: fields.map(said).join('\n') }];
  const form = await fillNamed(fields, written, { ...scene, messages });
  for (const field of fields) {
    const isNamed = wordsOf(said(field)).some(({ folded }) => form.request.roleOf(folded) === 'name');
    if (field.byIds && !isNamed) form.values.delete(field.name);
    if (!form.has(field) && (!field.optional || said(field))) form.take(field, { values: [] });
  }
  return form;
}

/**
 * Whether the model has given a field the same words as another of its kind, though the user said them once. It is right
 * about either as often as not. So they go to a field only if a word of its name alone leads up to them, as "to" does.
 */
function isDisputed({ fields, request }: Form, field: NamedField, written: Written): boolean {
  const wordsFor = ({ name }: NamedField) => fold(String(written[name] ?? ''));
  const rivals = fields.filter(
    (other) => other !== field && other.hint === field.hint && wordsFor(other) === wordsFor(field),
  );
  const places = placesOf(wordsFor(field), request.text);
  if (rivals.length === 0 || places.length !== 1 || field.byIds) return false;
  const before = wordsOf(request.text.slice(0, places[0].start)).slice(-LEADING_WORDS);
  const nearestCue = ({ name }: NamedField) => before.findLastIndex(({ folded }) => hasForm(wordSet([name]), folded));
  return rivals.some((rival) => nearestCue(rival) >= nearestCue(field));
}

/** In "put Happy Birthday Ruth on Amara's cake", the model may give the free text to the field for the order too. */
async function isFreeText(form: Form, field: NamedField, text: string, freeTexts: readonly string[]): Promise<boolean> {
  const { text: message } = form.request;
  const places = placesOf(text, message);
  const isOutside = (candidate: Span) => !places.some((place) => overlap(place, candidate));
  const isNamedElsewhere = freeTexts.includes(text) && form.candidates(field).some(isOutside);
  // What stands in the only quotation marks is the free text, if the model has taken any of it for that.
  const [quoted, second] = quotedIn(message);
  const isInMarks = (words: string) => placesOf(words, message).some((place) => overlap(place, quoted));
  const isMarked = quoted && !second && isInMarks(text) && freeTexts.some(isInMarks);
  return (isNamedElsewhere || isMarked) && Boolean((await form.read(field, text)).unsure);
}

/** Takes for a field what one text of the model's points at. */
async function follow(form: Form, field: NamedField, text: string, others: ReadonlySet<string>): Promise<void> {
  const { text: message } = form.request;
  // A number that another member has used, as in "a table for 4", is no chance candidate's.
  const candidates = form
    .candidates(field)
    .filter(({ unsure, start, end }) => !(unsure && others.has(message.slice(start, end))));
  const spelt = candidates.filter(({ value, spellings = [] }) =>
    [value.label, ...spellings].some((spelling) => fold(spelling) === fold(text)),
  );
  const copied = placesOf(text, message);
  const recalled = copied.length === 0 && (await form.recall(field));
  if (recalled && fold(recalled.label) === fold(text)) return form.take(field, { values: [recalled] });
  const found = candidates.filter((candidate) => copied.some((place) => overlap(place, candidate)));
  const holding = found.filter(({ start, end }) => copied.some((place) => start <= place.start && place.end <= end));
  for (const span of field.read ? [...copied, ...spelt] : [...spelt, ...holding, ...found]) {
    let isFollowed = false;
    for (const place of field.read ? placesMeant(form, field, span) : [span]) {
      const reading = await readWithValues(form, field, place);
      if (form.isTaken(place, reading.values)) continue;
      isFollowed = true;
      if (!(field.optional && reading.unsure && !hasOwnName(form, field, place))) form.take(field, reading, place);
    }
    if (isFollowed) return;
  }
}

/** An optional field is not asked for on the strength of a word such as "it", or of words that another field has. */
function hasOwnName(form: Form, field: NamedField, span: Span): boolean {
  const { text, roleOf } = form.request;
  const isAt = (each: NamedField) => form.candidates(each).some((find) => overlap(find, span));
  const isAnothers = !isAt(field) && form.fields.some(isAt);
  return !isAnothers && wordsOf(text.slice(span.start, span.end)).some(({ folded }) => roleOf(folded) === 'name');
}

/** A small model often leaves out a value that the user gave. If nothing else has used those words, they are the field's. */
async function takeUnclaimed(form: Form, field: NamedField, pointedAt: readonly Span[]): Promise<void> {
  const outside = (claims: readonly Span[]) =>
    form.candidates(field).filter((candidate) => !claims.some((claim) => overlap(claim, candidate)));
  // "Friday" may be in a label too, and names that item only if nothing else names one.
  const clear = field.read ? outside(form.claims) : [];
  const free = clear.length > 0 ? clear : outside(form.claims.filter((claim) => claim.field.read));
  const whole = free.filter(({ unsure }) => !unsure);
  // A field that reads words can tell whether a part of a name is enough. An optional one needs a sign that the part is
  // a value at all: the model has written it, if only for the wrong field.
  const parts = field.optional ? free.filter((part) => pointedAt.some((place) => isSameSpan(place, part))) : free;
  const sure = whole.length === 0 && field.read ? parts : whole;
  const isOnePlace = sure.length > 0 && sure.every((candidate) => isSameSpan(candidate, sure[0]));
  const isShared = () =>
    form.fields.some(
      (other) =>
        other !== field && !form.has(other) && form.candidates(other).some((each) => isSameCandidate(each, sure[0])),
    );
  if (isOnePlace && !(field.optional && (isShared() || latestCalls(form.scene).length > 1))) {
    form.take(field, await form.readAt(field, sure[0]), sure[0]);
  } else if (free.length > 0 && !field.optional) {
    form.take(field, { values: (sure.length > 0 ? sure : free).map(({ value }) => value), unsure: true });
  }
}
