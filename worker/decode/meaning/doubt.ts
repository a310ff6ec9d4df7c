/**
 * A small model commits to an item of a list with its first token, and that token is often a habit. Asked about the cake,
 * Granite 350M starts `Read Dune` nine times in ten, since `🎂 Bake a cake` starts with an emoji. No token is banned, so
 * only the user's own words can show the slip. This finds the choices that those words speak against. It never picks
 * another: the model is asked again, and its choice stands once it is sure of it.
 */
import type { Scalar } from '../../../src/mask/layout.js';
import type { UserRequest } from '../../../src/plan/read/unmet-value.js';
import { wordStems } from '../../../src/plan/tools/word-stems.js';

/** How likely the model must find a choice for it to stand: against the request, once it has been asked, or unmentioned. */
const SURE_ENOUGH = { againstRequest: 0.995, onRetry: 0.95, unmentioned: 0.95 };
/** A model that gives its own choice less than this is sure of nothing, and asking again would not help. */
const NOISE = 0.01;
/** A request that names an item says little else. A longer one is more likely a text to be sorted into a class. */
const MOST_TERMS_PER_HIT = 3;
const MOST_TERMS_UNMENTIONED = 4;
const MOST_RIVALS = 3;

/**
 * Gives undefined if the choice stands, and otherwise the values that fit the request better, of which there may be
 * none. `chance` is how likely the model found its choice.
 */
export function doubtAbout(
  choice: string,
  chance: number,
  listed: readonly Scalar[],
  request: UserRequest,
): string[] | undefined {
  const titles = listed.filter((value) => typeof value === 'string');
  const sureEnough = request.isRetry ? SURE_ENOUGH.onRetry : SURE_ENOUGH.againstRequest;
  if (chance < NOISE || chance >= sureEnough || !areTitles(titles)) return undefined;
  const ignored = new Set(wordStems(request.aboutTools));
  const tellingTerms = (text: string): string[] => wordStems(text, true).filter((term) => !ignored.has(term));
  const said = tellingTerms(request.text);
  const terms = tellingTerms(choice);
  const own = terms.filter((term) => said.includes(term));
  if (said.length === 0 || own.length === terms.length) return undefined;

  // A rival has every word of the request that the choice has, and more.
  const rivals = titles
    .map((title) => ({ title, hits: tellingTerms(title).filter((term) => said.includes(term)) }))
    .filter(({ hits }) => hits.length > own.length && own.every((term) => hits.includes(term)))
    .filter(({ hits }) => hits.length * MOST_TERMS_PER_HIT >= said.length)
    .sort((a, b) => b.hits.length - a.hits.length);
  // `Oat milk` is no answer to a request for almond milk, however much better it fits than the choice.
  const fitting = rivals.filter(({ title }) => !swapsAWord(tellingTerms(title), said));
  if (rivals.length > 0) return request.isRetry ? [] : fitting.slice(0, MOST_RIVALS).map(({ title }) => title);
  const isUnmentioned = own.length === 0 && said.length <= MOST_TERMS_UNMENTIONED && chance < SURE_ENOUGH.unmentioned;
  return isUnmentioned || swapsAWord(terms, said) ? [] : undefined;
}

/** Most have several words. A list of codes or of single words, such as units, is chosen from by meaning alone. */
function areTitles(values: readonly string[]): boolean {
  return 2 * values.filter((value) => /\S\s\S/.test(value)).length > values.length;
}

/** Whether the request has another word where the title has one of its two, as `almond milk` has for `Oat milk`. */
function swapsAWord(title: readonly string[], said: readonly string[]): boolean {
  const isForeign = (term: string | undefined): boolean => term !== undefined && !title.includes(term);
  return title.some((term, index) => {
    if (said.includes(term)) return false;
    const before = said.indexOf(title[index + 1]);
    const after = title.length === 2 ? said.indexOf(title[index - 1]) : -1;
    return (before > 0 && isForeign(said[before - 1])) || (after >= 0 && isForeign(said[after + 1]));
  });
}
