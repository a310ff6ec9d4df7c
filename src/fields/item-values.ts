/**
 * An item's own values, such as its day, say more than its label does. "Rosa's lesson yesterday" is the one that has
 * that day, and in "6 people now, not 5" the number that the booking has already is not the new one.
 */
import type { KeptValue } from '../template/filled-fields.js';
import { type Candidate, isNumber } from './candidates.js';
import type { NamedField, Reading } from './field.js';
import type { Form } from './form.js';
import { isSameSpan, overlap, placesOf, type Span, wordsOf } from './text/words.js';
import { restore } from './values.js';

/** A day or a time may be a part of a longer text, as in "2027-03-12T14:30". */
const holds = (item: unknown, { value: { id } }: Candidate): boolean =>
  typeof item === 'object' &&
  Object.values(item ?? {}).some((own) => own === id || (typeof own === 'string' && isText(id) && own.includes(id)));

const isText = (id: unknown): id is string => typeof id === 'string' && id !== '';

const daysAndTimes = async (form: Form): Promise<Candidate[]> =>
  (await form.foundByAnyTool()).filter((find) => !find.field.byIds && isText(find.value.id));

/** The only one of some items that has the days and times in the message, leaving out those at the `spent` places. */
export async function onlyHolder(
  form: Form,
  field: NamedField,
  tied: readonly KeptValue[],
  spent: readonly Candidate[] = [],
): Promise<KeptValue | undefined> {
  if (!field.byIds || tied.length < 2) return undefined;
  const said = (await daysAndTimes(form)).filter((find) => !spent.some((other) => overlap(other, find)));
  const items = await restore(form.scene.name, field, tied);
  const telling = said.filter((find) => items.some((item) => holds(item, find)));
  const left = tied.filter((_, at) => telling.every((find) => holds(items[at], find)));
  return left.length === 1 ? left[0] : undefined;
}

/**
 * Reads words such as "Rosa's Friday lesson", where only an item's own values say whether it is on Friday. If none of
 * Rosa's is, she is asked.
 */
export async function readWithValues(form: Form, field: NamedField, place: Span): Promise<Reading<KeptValue>> {
  const { text } = form.request;
  const plain = await form.readAt(field, place);
  const labels = plain.unsure ? '' : plain.values.map(({ label }) => label).join('\n');
  const isSpent = (find: Span) =>
    form.claims.some((claim) => overlap(claim, find)) || placesOf(text.slice(find.start, find.end), labels).length > 0;
  const found = field.byIds && !plain.together ? await daysAndTimes(form) : [];
  const said = found.filter((find) => !find.unsure && overlap(find, place) && !isSpent(find));
  if (said.length === 0) return plain;
  const rest = wordsOf(text).filter((word) => overlap(word, place) && !said.some((find) => overlap(find, word)));
  const { values, unsure } = await form.read(field, rest.map(({ start, end }) => text.slice(start, end)).join(' '));
  const items = unsure ? [] : await restore(form.scene.name, field, values);
  // "At 3" has two readings, of which one is enough.
  const fits = (item: unknown) => said.every((one) => said.some((each) => overlap(each, one) && holds(item, each)));
  const left = values.filter((_, at) => fits(items[at]));
  return left.length === 1 ? { values: left } : { ...plain, unsure: plain.unsure || plain.values.length === 1 };
}

/** Settles what the items' values can: which of several items is meant, and then which of several values is new. */
export async function consultItems(form: Form): Promise<void> {
  const valueFields = form.fields.filter(({ read }) => !read);
  // The last day in "move Rosa's Friday lesson to Monday" is where it goes.
  const targets = valueFields.flatMap((field) =>
    form
      .found(field)
      .toSorted((a, b) => b.start - a.start)
      .slice(0, 1),
  );
  for (const question of form.open.filter(({ isTie }) => isTie)) {
    const field = form.fields.find(({ name }) => name === question.field) as NamedField;
    const meant = await onlyHolder(form, field, question.values, targets);
    if (!meant) continue;
    form.open = form.open.filter((other) => other !== question);
    form.take(field, { values: [meant] });
  }

  const items: unknown[] = [];
  for (const field of form.fields.filter(({ byIds }) => byIds)) {
    const offered = form.open.find((question) => question.field === field.name && question.values.length === 1);
    items.push(...(await restore(form.scene.name, field, form.values.get(field.name) ?? offered?.values ?? [])));
  }
  for (const field of valueFields) preferNew(form, field, items);
}

function preferNew(form: Form, field: NamedField, items: readonly unknown[]): void {
  // "Saturday at 3" serves a day and a time, while a bare number that another field has is spent.
  const others = form.claims.filter(
    (claim) => claim.field !== field && !claim.field.read && isNumber(claim, form.request.text),
  );
  const found = form.found(field).filter((find) => !others.some((claim) => isSameSpan(claim, find)));
  const fresh = found.filter((find) => !items.some((item) => holds(item, find)));
  if (fresh.length !== 1 || found.length === 1 || fresh[0].unsure || field.many) return;
  form.open = form.open.filter((question) => question.field !== field.name);
  form.take(field, { values: [fresh[0].value] }, fresh[0]);
}
