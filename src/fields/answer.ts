/**
 * Takes the message after a question as its answer, if it is one. A message that is little but values, such as "Friday at
 * 4 with Tom", plainly is, and needs no model. Of any other the model makes what it will, and if that is the same call
 * with what was missing, it is the answer too.
 */
import type { FilledCall, Scene } from '../plan/tools/field-set.js';
import type { FilledFields, KeptValue } from '../template/filled-fields.js';
import type { FieldRequest, NamedField, Reading } from './field.js';
import { fillNamed, surestFirst } from './fill.js';
import { Form, type Written } from './form.js';
import { onlyHolder } from './item-values.js';
import { speaksOfAnother } from './pick/referents.js';
import { isForeign, wordSet } from './request.js';
import { NameIndex } from './text/name-index.js';
import { placeIn } from './text/ordinals.js';
import { fold, isSameSpan, overlap, placesOf, type Span, type Word, wordsOf } from './text/words.js';
import { isSameValue } from './values.js';

type Asked = FilledFields['open'][number];

export async function plainAnswer(
  fields: readonly NamedField[],
  asked: FilledCall,
  scene: Scene,
): Promise<FilledCall | undefined> {
  const form = await Form.start(fields, scene);
  const { text } = form.request;
  const [question] = asked.filled.open;
  const wanted = fields.find(({ name }) => name === question.field);
  if (!wanted) return undefined;

  const chosen = await choiceIn(form, wanted, question);
  if (chosen) form.take(wanted, { values: [chosen] }, { start: 0, end: text.length });
  else {
    for (const field of surestFirst([...new Set([wanted, ...fields])]))
      if (!(await takeAnswer(form, field, asked.filled))) return undefined;
    if (!isLittleButValues(form)) return undefined;
  }
  const words = form.claims.map(({ field: { name, many }, start, end }) => {
    const said = text.slice(start, end).trim();
    return [name, many ? [said] : said];
  });
  return withEarlier(form, asked, Object.fromEntries(words));
}

export async function mergedAnswer(
  fields: readonly NamedField[],
  asked: FilledCall,
  written: Written,
  scene: Scene,
): Promise<FilledCall | undefined> {
  const form = await fillNamed(fields, written, scene);
  const { values, open } = asked.filled;
  // Asked for free text, a model often calls again and leaves it empty. The message may be that text, so it is offered.
  const wanted = fields.find(({ name }) => name === open[0].field);
  if (wanted && !wanted.find && !form.has(wanted)) {
    form.take(wanted, { ...(await form.read(wanted, form.request.text.trim())), unsure: true });
  }
  const isOpen = ({ name }: NamedField) => open.some(({ field }) => field === name);
  // The model writes "it" or "her" again for an item that the call has already.
  const isRepeat = (field: NamedField) =>
    field.byIds &&
    values[field.name] &&
    !isOpen(field) &&
    form.found(field).length === 0 &&
    !speaksOfAnother(form.requestFor(field));
  form.open = form.open.filter((question) => !fields.some((field) => field.name === question.field && isRepeat(field)));
  const differs = (field: NamedField) =>
    form.has(field) &&
    !form.values.get(field.name)?.every((one) => values[field.name].some((old) => isSameValue(one, old)));
  const isAboutAnother = fields.some((field) => field.read && values[field.name] && !isOpen(field) && differs(field));
  if (isAboutAnother || !fields.some((field) => isOpen(field) && form.has(field))) return undefined;

  // The model writes every member again, and may make one up. Only what the answer says replaces what the call had.
  const said = Object.entries(written).filter(([key, value]) => {
    const field = fields.find(({ name }) => name === key);
    return field ? form.has(field) : placesOf(String(value), form.request.text).length > 0;
  });
  return withEarlier(form, asked, Object.fromEntries(said));
}

/** The choice that the message is, by its text or by its place among them. */
async function choiceIn(
  form: Form,
  field: NamedField,
  { choices = [], values }: Asked,
): Promise<KeptValue | undefined> {
  const { text, roleOf } = form.request;
  const at = choices.includes(text)
    ? choices.indexOf(text)
    : choices.findIndex((choice) => fold(choice) === fold(text.trim()));
  if (at >= 0) return values[at];
  if (choices.length === 0 || form.candidates(field).length > 0) return undefined;
  const place = await placeIn(text, field.locale, roleOf);
  if (place && place.index < values.length) return values.at(place.index);
  // "The one on Friday" tells the choices apart. With more words than that, it may be a new request.
  const finds = await form.foundByAnyTool();
  const rest = wordsOf(text).filter(
    (word) => roleOf(word.folded) === 'name' && !finds.some((find) => overlap(find, word)),
  );
  return rest.length <= 1 && !rest.some(({ start }) => start === 0) ? onlyHolder(form, field, values) : undefined;
}

/** Takes what the message has for a field. Returns false if it names another item than the call is about. */
async function takeAnswer(form: Form, field: NamedField, { values, open }: FilledFields): Promise<boolean> {
  const question = open.find((each) => each.field === field.name);
  const { text } = form.request;
  // "4" alone is the day or the time, and not both. Nor does "Friday" name an item whose label has that day.
  const holds = (claim: Span, { start, end }: Span) => claim.start <= start && end <= claim.end;
  const isSpent = (span: Span) =>
    (field.read || wordsOf(text).length === 1) && form.claims.some((claim) => holds(claim, span));
  const group = field.phrases?.find((name) => fold(name) === fold(text.trim()));
  const candidates = form.candidates(field).filter((candidate) => !isSpent(candidate));
  const [first] = group ? [{ start: 0, end: text.length, unsure: false }] : candidates;
  if (!first) return true;
  if (field.read && values[field.name] && !question) {
    return candidates.some(({ value }) => values[field.name].some((old) => isSameValue(old, value)));
  }
  if (first.unsure && !question) return true;
  const among = field.read && question && amongChoices(form.requestFor(field), first, question);
  form.take(field, among || (await form.readAt(field, first)), first);
  return true;
}

/** The choices are what the user was shown, so they come before whatever the app's list holds by now. */
function amongChoices(request: FieldRequest, { start, end }: Span, { values }: Asked): Reading<KeptValue> | undefined {
  const match = new NameIndex(values.map(({ label }) => [label])).match(request.text.slice(start, end), request.roleOf);
  return match.unsure ? undefined : { values: match.values.map((at) => values[at]) };
}

/** Each value may come with a small word, as in "with Tom", and the message with one word more, such as "please". */
function isLittleButValues(form: Form): boolean {
  const { claims, request, scene } = form;
  const { text, roleOf } = request;
  // An item may be named in two runs of words, as in "the apple pie one, Silva".
  const named = wordSet(claims.flatMap(({ field, values }) => (field.byIds ? values.map(({ label }) => label) : [])));
  const rest = wordsOf(text).filter((word) => !named.has(word.folded) && !claims.some((claim) => overlap(claim, word)));
  const telling = rest.filter(({ folded }) => roleOf(folded) !== 'small');
  const places = claims.filter((claim, at) => at === claims.findIndex((other) => isSameSpan(claim, other)));
  const candidates = form.fields.flatMap((field) => form.candidates(field));
  // A number, a name or a second day would be lost.
  const matters = (word: Word) =>
    /\d/.test(word.folded) || (word.isCapitalised && word.start > 0) || candidates.some((each) => overlap(each, word));
  return (
    places.length > 0 &&
    rest.length <= (/[?？؟]/.test(text) ? 0 : places.length + 1) &&
    telling.length <= 1 &&
    !telling.some((word) => isForeign(word.folded, scene) || matters(word))
  );
}

/** Adds to a form that was filled from an answer all that the call had before, and that the answer leaves as it was. */
async function withEarlier(form: Form, asked: FilledCall, said: Written): Promise<FilledCall> {
  const { values, open } = asked.filled;
  const written = { ...asked.written, ...said };
  const answered = form.fields.filter((field) => form.has(field)).map(({ name }) => name);
  // A field that takes many may have further questions, unless the answer is one of their choices too, or they have none.
  const closed = answered.flatMap((name) => {
    const isGiven = (choice: KeptValue) => form.values.get(name)?.some((value) => isSameValue(value, choice));
    const questions = open.filter(({ field }) => field === name);
    return questions.filter(({ values }, at) => at === 0 || values.length === 0 || values.some(isGiven));
  });
  for (const { name, many } of form.fields) {
    if (values[name] && (many || !answered.includes(name))) {
      const added = form.values.get(name) ?? [];
      form.values.set(name, [...values[name].filter((old) => !added.some((one) => isSameValue(old, one))), ...added]);
    }
  }
  form.open.push(...open.filter((question) => !closed.includes(question)));
  return { written, filled: await form.finish(written) };
}
