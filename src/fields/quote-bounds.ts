/**
 * A small model finds the heart of a quote, and is careless with its ends: of "add mop the kitchen" it takes "mop", or all
 * of it. What the tool's own words and its other fields account for shows where the user's text starts and ends.
 */
import type { NamedField } from './field.js';
import type { Form, Written } from './form.js';
import { hasForm, latestCalls, toolWords, verbsIn, wordSet } from './request.js';
import { clausesOf } from './routing/clauses.js';
import { isTypoFor } from './text/likeness.js';
import { between, overlap, placesOf, quotedIn, type Span, type Word, wordsOf } from './text/words.js';

/** A longer clause may well be the text, as in "the tap leaks again, add another task". */
const MOST_WORDS_OF_REMARK = 2;

/** `usual` is how users ask for the tool, `spent` is another field's, and nothing accounts for `free`. */
type Use = 'small' | 'usual' | 'spent' | 'free';

interface Clause {
  readonly words: readonly Word[];
  readonly uses: readonly Use[];
}

/** The indexes of a quote's first and last words in its clause. */
type Bounds = readonly [first: number, last: number];

/** An optional quote is left alone, since most messages have none, and spare words are no sign of one. */
export async function mendQuotes(form: Form, written: Written): Promise<Form> {
  const { text } = form.request;
  for (const field of form.fields.filter(({ isQuote, optional }) => isQuote && !optional)) {
    const claim = form.claims.find((each) => each.field === field);
    if (!claim) continue;
    const taken = placesOf(claim.values[0].label, text).find((place) => overlap(place, claim)) ?? claim;
    // Where the model makes several calls of one message, the words beside a quote may be another call's.
    const isFixed = latestCalls(form.scene).length > 1 || quotedIn(text).some((each) => overlap(each, taken));
    const span = isFixed ? taken : await mended(form, field, taken, written);
    form.claims.splice(form.claims.indexOf(claim), 1);
    form.take(field, await form.readAt(field, span), span);
    // The model may have given the rest of the quote to an optional field, which is then not asked for.
    const isRest = ({ name, optional }: NamedField) =>
      optional && placesOf(String(written[name] ?? ''), text.slice(span.start, span.end)).length > 0;
    form.open = form.open.filter(
      (question) => question.isTie || !form.fields.some((other) => other.name === question.field && isRest(other)),
    );
  }
  return form;
}

async function mended(form: Form, field: NamedField, taken: Span, written: Written): Promise<Span> {
  const clauses = await clausesIn(form, field, taken);
  const clause = clauses.find(({ words }) => words.some((word) => overlap(word, taken)));
  if (!clause) return taken;
  const { words } = clause;
  // In "last thing, add oil the chain", the model may take the remark.
  const commands = clauses.flatMap((each) => objectOfCommand(form, each) ?? []);
  const isRemark = words.length <= MOST_WORDS_OF_REMARK && !isLed(form, clause) && !clause.uses.includes('spent');
  if (commands.length === 1 && isRemark) return commands[0];
  const given: Bounds = [
    words.findIndex((word) => overlap(word, taken)),
    words.findLastIndex((word) => overlap(word, taken)),
  ];
  const [first, last] = withoutVerb(
    form,
    clause,
    withObject(form, clause, withStrays(form, clause, fromCapital(clause, given), written)),
  );
  // A sign that the model took with a word, as in "C++", stays with it.
  return { start: first === given[0] ? taken.start : words[first].start, end: Math.max(taken.end, words[last].end) };
}

async function clausesIn(form: Form, field: NamedField, taken: Span): Promise<Clause[]> {
  const { fields, claims, scene } = form;
  const { text, roleOf } = form.request;
  const usual = toolWords(scene.name, scene.tools[scene.name]);
  const spent = [...claims.filter((claim) => claim.field !== field), ...fields.flatMap((other) => form.found(other))];
  const useOf = (word: Word): Use => {
    if (spent.some((span) => overlap(span, word))) return 'spent';
    if (roleOf(word.folded) === 'small') return 'small';
    return roleOf(word.folded) === 'known' || hasForm(usual, word.folded) ? 'usual' : 'free';
  };
  const all = wordsOf(text);
  return (await clausesOf(text, fields, [taken])).map((clause) => {
    const words = all.filter((word) => overlap(word, clause));
    return { words, uses: words.map(useOf) };
  });
}

/** Whether a clause starts with a verb that one of the tool's examples starts with. */
const isLed = ({ request, scene }: Form, { words, uses }: Clause): boolean =>
  uses[0] === 'usual' && verbsIn(request.text, scene).includes(words[0].folded);

/** What follows the tool's verb, if that is two words or more that nothing accounts for. */
function objectOfCommand(form: Form, clause: Clause): Span | undefined {
  const { words, uses } = clause;
  const stop = uses.findIndex((use, at) => at > 0 && (use === 'usual' || use === 'spent'));
  const last = uses.slice(0, stop < 0 ? undefined : stop).lastIndexOf('free');
  return uses[1] === 'free' && last > 1 && isLed(form, clause)
    ? { start: words[1].start, end: words[last].end }
    : undefined;
}

/** In "call it Replace wiper blades", the capital shows where the user's text starts. */
function fromCapital({ words, uses }: Clause, [first, last]: Bounds): Bounds {
  const isStart =
    first > 1 && uses[first - 1] === 'free' && words[first - 1].isCapitalised && !words[first].isCapitalised;
  return [isStart ? first - 1 : first, last];
}

/** In "loose handrail in the gym", a model may give "handrail" to the field for the room, which has found the gym itself. */
function withStrays(form: Form, { words, uses }: Clause, [first, last]: Bounds, written: Written): Bounds {
  const settled = form.fields.filter((field) => field.byIds && form.claims.some((claim) => claim.field === field));
  const offered = form.open.filter(({ values }) => values.length === 1).map(({ field }) => field);
  for (const name of [...settled.map((field) => field.name), ...offered]) {
    const [place] = placesOf(String(written[name] ?? ''), form.request.text);
    const own = words.flatMap((word, at) => (place && overlap(word, place) ? at : []));
    // The model's text may also have the tool's verb, while a capital after the first word marks the user's own.
    const strays = own.filter((at) => uses[at] === 'free' || (at > 0 && words[at].isCapitalised));
    if (strays.length === 0 || own.some((at) => uses[at] === 'spent')) continue;
    const gap = strays[0] > last ? uses.slice(last + 1, strays[0]) : uses.slice(Math.max(...strays) + 1, first);
    if (gap.every((use) => use === 'small')) return [Math.min(first, ...strays), Math.max(last, ...strays)];
  }
  return [first, last];
}

/**
 * A quote of one telling word may be a verb without its object, or the reverse. Other words beside it, as in "milk for
 * breakfast" or "milk please", are as often no part of it.
 */
function withObject(form: Form, clause: Clause, [first, last]: Bounds): Bounds {
  const { words, uses } = clause;
  const telling = words.filter((_, at) => at >= first && at <= last && uses[at] !== 'small');
  if (telling.length !== 1 || telling[0].isCapitalised) return [first, last];
  const articles = articlesOf(form);
  const isArticle = (at: number) => articles.has(words[at]?.folded);

  let end = last;
  if (isArticle(last + 1) && ['free', 'usual'].includes(uses[last + 2])) end += 2;
  else if (uses[last + 1] === 'free' && words[last + 1].isCapitalised) end += 1;
  while (end > last && (uses[end + 1] === 'free' || isEnding(form, words[end], words[end + 1]))) end++;

  const before = uses.slice(1, first);
  const isWanted = before.includes('free') && before.every((use, at) => use === 'free' || isArticle(at + 1));
  return [isWanted && isLed(form, clause) ? 1 : first, end];
}

/** Whether no space parts two words, as with the "s" of "Noor's". */
const isEnding = ({ request }: Form, word: Word, next?: Word): boolean =>
  next !== undefined && !/\s/.test(between(request.text, word, next));

/** The small words that the examples put between a verb and its object, as in "delete the report". */
function articlesOf({ request: { roleOf }, scene }: Form): Set<string> {
  const starts = Object.values(scene.tools).flatMap(({ examples = [] }) =>
    examples.map((example) => wordsOf(example).slice(0, 3)),
  );
  const isCommand = (start: Word[]) =>
    start.length === 3 && start.every(({ folded }, at) => (roleOf(folded) === 'small') === (at === 1));
  return new Set(starts.filter(isCommand).map(([, article]) => article.folded));
}

/** A request that starts with a word of the tool's name says by it what to do. */
function withoutVerb({ request, scene }: Form, { words }: Clause, [first, last]: Bounds): Bounds {
  const { folded } = words[0];
  const isVerb =
    verbsIn(request.text, scene).includes(folded) &&
    [...wordSet([scene.name])].some((own) => own === folded || isTypoFor(folded, own));
  return [first === 0 && last > 0 && isVerb ? 1 : first, last];
}
