/** What "it" and "the second one" refer to. */
import type { FieldRequest } from '../field.js';
import { fold, overlap, placesOf, type Span, wordsOf } from '../text/words.js';
import type { Listing } from './items.js';
import { mentionsOf } from './mentions.js';

/** The items that a text names in full, in its order. A name inside a longer one does not count. */
function namedIn<Item>(text: string, { items, names }: Listing<Item>): Item[] {
  const folded = fold(text);
  const words = wordsOf(text);
  const found = items.flatMap((item, at) => {
    const [name] = names[at].filter((each) => folded.includes(fold(each)));
    return name ? placesOf(name, text, words).map((span) => ({ ...span, item })) : [];
  });
  const length = ({ start, end }: Span) => end - start;
  const whole = found.filter((span) => !found.some((other) => overlap(other, span) && length(other) > length(span)));
  return [...new Set(whole.sort((a, b) => a.start - b.start).map(({ item }) => item))];
}

/** The items that the conversation was just about: those that the latest call picked or gave, or else those last named. */
export function justDiscussed<Item>(listing: Listing<Item>, request: FieldRequest): Item[] {
  const { recent, recentValues } = request;
  const { items, names, byId } = listing;
  // Two lists may use the same ids, so the label must agree too.
  const picked = recentValues.flatMap(({ id, label }) => {
    const item = byId.get(id);
    return item !== undefined && names[items.indexOf(item)][0] === label ? [item] : [];
  });
  if (picked.length > 0) return picked;
  const result = recent.find(({ isResult }) => isResult)?.text;
  const given = result?.startsWith('{') ? items.filter((item) => jsonOf(item) === result) : [];
  if (given.length > 0) return given;
  const named = recent.map(({ text }) => namedIn(text, listing)).find(({ length }) => length > 0) ?? [];
  // A tool may give a whole table for a question about one row. That question is the oldest of the texts.
  const asked = mentionsOf(listing, { ...request, text: recent.at(-1)?.text ?? '' });
  // An item of another list may stand for one of these, as Rocky's visit does for Rocky.
  const labels = recentValues.map(({ label }) => label).join('\n');
  const related =
    named.length > 0 ? named : mentionsOf(listing, { ...request, text: labels }).map(({ value }) => value);
  const both = related.filter((item) => asked.some(({ value }) => value === item));
  return both.length > 0 ? both : named;
}

/** The items of the latest list that the conversation has shown. */
export const justListed = <Item>(listing: Listing<Item>, { recent }: FieldRequest): Item[] =>
  recent.map(({ text }) => namedIn(text, listing)).find(({ length }) => length > 1) ?? [];

/** Whether a clause before these words speaks of something unknown, as in "I bought the bread, tick it off". */
export function followsName(words: string, { text, roleOf }: FieldRequest): boolean {
  const [place] = placesOf(words, text);
  const clauses = text.slice(0, place?.start).split(/\p{Terminal_Punctuation}/u);
  return clauses.slice(0, -1).some((clause) => {
    const roles = wordsOf(clause).map(({ folded }) => roleOf(folded));
    return roles.some((role, at) => role === 'name' && roles[at - 1] === 'small');
  });
}

/** Whether a message has a name, or a word with its article, that nothing accounts for. It may be an item that is not there. */
export function speaksOfAnother({ text, roleOf }: FieldRequest): boolean {
  return wordsOf(text).some(
    ({ folded, isCapitalised }, at, words) =>
      at > 0 && roleOf(folded) === 'name' && (isCapitalised || roleOf(words[at - 1].folded) === 'small'),
  );
}

function jsonOf(item: unknown): string | undefined {
  try {
    return JSON.stringify(item);
  } catch {
    return undefined;
  }
}
