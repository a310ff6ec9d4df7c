/**
 * Where the model's words for a field really point. A small model is careless with them: it copies a whole clause, the
 * verb, or another field's value. Code has found where the message names an item, so the model's words only choose
 * among those places. They count in their own right only if they may name something that is not there.
 */
import type { NamedField } from './field.js';
import type { Form } from './form.js';
import { mayNameAnother } from './other-names.js';
import { wordSet } from './request.js';
import { fold, isSameSpan, overlap, placesOf, type Span, type Word, wordsOf } from './text/words.js';

/** The places to read for the model's words at `span`. There are none if those words say nothing. */
export function placesMeant(form: Form, field: NamedField, span: Span): Span[] {
  if (saysNothing(form, field, span)) return [];
  if (!field.find) return [span];
  const { text, roleOf } = form.requestFor(field);
  const said = wordsOf(text).filter((word) => overlap(word, span));
  const roles = said.map(({ folded }) => roleOf(folded));
  const candidates = form.candidates(field);
  const named = [...candidates, ...form.claims.filter((claim) => claim.field === field)];
  if (named.length === 0) return roles.every((role) => role === 'known') && !field.phrases?.length ? [] : [span];

  const labels = candidates.map(({ value }) => value.label);
  const isLabel = labels.some((label) => fold(label) === fold(text.slice(span.start, span.end)));
  if (isLabel || mayNameAnother(form, field, span, named)) return [span];
  const hits = candidates.filter((candidate) => overlap(candidate, span));
  // In "Frank's Bella to Helen", the other Bella's words run on past the model's, which one item has all of.
  const holding = hits.filter(({ start, end }) => start <= span.start && span.end <= end);
  if (hits.length > 0) return field.many ? separate(hits) : [hull(holding.length > 0 ? holding : hits)];

  // A name's words may lie apart, as in "the books that I took to the library", and a candidate has one run of them.
  const apart = said.find(({ folded }, at) => roles[at] === 'name' && wordSet(labels).has(folded));
  if (apart) return [apart];
  // A word such as "it" may be meant, unless the message has named an item before it.
  const points = roles.includes('small') && !roles.includes('name') && !named.some(({ start }) => start < span.end);
  return points ? [span] : [];
}

const hull = (spans: readonly Span[]): Span => ({
  start: Math.min(...spans.map(({ start }) => start)),
  end: Math.max(...spans.map(({ end }) => end)),
});

/** Joins the spans that overlap. */
function separate(spans: readonly Span[]): Span[] {
  const places = spans.map((one) => hull(spans.filter((other) => overlap(other, one))));
  return places.filter((place, at) => at === places.findIndex((other) => isSameSpan(place, other)));
}

/**
 * A model that has nothing to put in a field reaches for another field's words, for "there" or "I", or for what the tool
 * itself calls the thing, as "the apartment" for the name of one. A field that finds things knows what those point at.
 */
function saysNothing({ claims, request }: Form, field: NamedField, span: Span): boolean {
  const all = wordsOf(request.text);
  const words = all.filter((word) => overlap(word, span));
  const free = words.filter((word) => !claims.some((claim) => claim.field !== field && overlap(claim, word)));
  const isEmpty = (word: Word) => {
    const before = all[all.indexOf(word) - 1]?.folded ?? '';
    const isDescribed =
      request.roleOf(before) === 'small' && placesOf(`${before} ${word.folded}`, field.description ?? '').length > 0;
    const isTitle = word.isCapitalised && word.start > 0 && word.folded.length > 1;
    return !isTitle && (request.roleOf(word.folded) !== 'name' || (field.optional && isDescribed));
  };
  return free.every(isEmpty) && (free.length < words.length || !field.find);
}
