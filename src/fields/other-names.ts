/**
 * In "Anna rang, so cancel Rui", a list may have Anna and no Rui. If the model points at "Rui", the user must be asked.
 * If it points at "rang", Anna is meant. This file tells the two apart, by capitals and by what stands beside a word.
 */
import type { NamedField } from './field.js';
import type { Form } from './form.js';
import { hasForm, toolWords, wordSet } from './request.js';
import { between, overlap, type Span, type Word, wordsOf } from './text/words.js';

/** Words that start with so many of the same letters are taken for forms of one word, as "taxes" is of "tax". */
const STEM = 3;

/** Whether the words at `span` may name something other than the items that the field has found, at the `named` places. */
export function mayNameAnother(form: Form, field: NamedField, span: Span, named: readonly Span[]): boolean {
  const { text, roleOf } = form.requestFor(field);
  const words = wordsOf(text);
  const isTelling = ({ folded }: Word) => roleOf(folded) !== 'small';
  const values = [...form.candidates(field).map(({ value }) => value), ...(form.values.get(field.name) ?? [])];
  const labels = values.map(({ label }) => wordsOf(label).filter(isTelling));
  const othersFinds = form.fields.flatMap((other) => (other === field ? [] : form.candidates(other)));
  const usual = toolWords(form.scene.name, form.scene.tools[form.scene.name]);
  const groups = wordSet(field.phrases ?? []);
  const isNamed = (part?: Span) => part !== undefined && named.some((place) => overlap(place, part));
  const isPlain = labels.some((label) => isPlainlyNamed(label, words));

  return words.some((word, at) => {
    if (!overlap(word, span) || isNamed(word) || othersFinds.some((find) => overlap(find, word))) return false;
    const before: Word | undefined = words[at - 1];
    const touchesName = [before, words[at + 1]].some((other) => isNamed(other) && !between(text, word, other).trim());
    const hasCapital = word.isCapitalised && before && !/\p{Sentence_Terminal}/u.test(between(text, before, word));
    // A small word can end a name, as in "Room A".
    if (roleOf(word.folded) !== 'name') return hasCapital && touchesName && word === words.at(-1);
    if (groups.has(word.folded) && !isNamed(span)) return true;
    if (labels.flat().some((other) => isAlike(other, word))) return false;
    if (hasCapital) return true;
    if (hasForm(usual, word.folded)) return false;
    // "Oat milk" is not "Milk".
    if (isNamed(span)) return touchesName && !isPlain;
    // A word after an article is a thing. It counts if it goes on a list, as in "the milk and the eggs", or has no sure rival.
    const isListed = field.many && isNamed(words.slice(0, at).findLast(isTelling));
    return before && !isTelling(before) && (isListed || !(isPlain || form.has(field)));
  });
}

/** Whether a message has two of a label's words, or a word of it that is a proper name. */
function isPlainlyNamed(label: readonly Word[], words: readonly Word[]): boolean {
  const isAllNames = label.length > 1 && label.every(({ isCapitalised }) => isCapitalised);
  const shared = label.filter((own) => words.some((said) => isAlike(own, said)));
  const isProper = (own: Word) =>
    own.isCapitalised && (isAllNames || words.slice(1).some((said) => said.isCapitalised && isAlike(own, said)));
  return shared.length > 1 || shared.some(isProper);
}

const isAlike = (one: Word, other: Word): boolean => one.folded.slice(0, STEM) === other.folded.slice(0, STEM);
