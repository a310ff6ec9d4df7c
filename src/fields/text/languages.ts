import { messageOf, ToolmaskError } from '../../errors.js';
import { getOrMake } from '../../schema/memo.js';
import { wordsOf } from './words.js';

export type Locale = string | readonly string[] | undefined;

/** Each list is a file of its own, so that a page loads only its languages. */
const SMALL_WORDS: Record<string, () => Promise<{ stopwords: string[] }>> = {
  ar: () => import('@orama/stopwords/arabic'),
  de: () => import('@orama/stopwords/german'),
  // This list lacks the shortest article.
  en: async () => ({ stopwords: [...(await import('@orama/stopwords/english')).stopwords, 'a'] }),
  es: () => import('@orama/stopwords/spanish'),
  fi: () => import('@orama/stopwords/finnish'),
  fr: () => import('@orama/stopwords/french'),
  id: () => import('@orama/stopwords/indonesian'),
  it: () => import('@orama/stopwords/italian'),
  ja: () => import('@orama/stopwords/japanese'),
  nl: () => import('@orama/stopwords/dutch'),
  pt: () => import('@orama/stopwords/portuguese'),
  ru: () => import('@orama/stopwords/russian'),
  sv: () => import('@orama/stopwords/swedish'),
  uk: () => import('@orama/stopwords/ukrainian'),
  zh: () => import('@orama/stopwords/mandarin'),
};

const loaded = new Map<string, Set<string>>();

/** The locales that an app has named, or else the browser's and English. */
export function localesOf(locale: Locale): Intl.Locale[] {
  const tags = [locale ?? []].flat();
  if (tags.length === 0) tags.push(...(globalThis.navigator?.languages ?? []), 'en');
  return tags.flatMap((tag) => {
    try {
      return new Intl.Locale(tag);
    } catch (cause) {
      // Some systems give a browser a language such as "en-US@posix".
      if (locale === undefined) return [];
      const problem = `\`locale\` must be a language tag such as "en-GB", not "${tag}" (${messageOf(cause)}).`;
      throw new ToolmaskError('invalid-option', problem, { cause });
    }
  });
}

/**
 * A text's language, which is the first of these with the most small words in it, and those words. It gives undefined
 * if none of the languages has a list.
 */
async function languageOf(locales: readonly Intl.Locale[], text: string) {
  const names = [...new Set(locales.map(({ language }) => language))].filter((name) => name in SMALL_WORDS);
  const languages = await Promise.all(
    names.map(async (name) => {
      const { stopwords } = await SMALL_WORDS[name]();
      const small = getOrMake(loaded, name, () => new Set(wordsOf(stopwords.join(' ')).map(({ folded }) => folded)));
      return { name, small };
    }),
  );
  const words = wordsOf(text);
  const counts = languages.map(({ small }) => words.filter(({ folded }) => small.has(folded)).length);
  return languages.at(counts.indexOf(Math.max(...counts)));
}

/** The locales that a text may be in. One that has no list of small words cannot be ruled out. */
export async function likelyLocales(locales: readonly Intl.Locale[], text: string): Promise<Intl.Locale[]> {
  const own = await languageOf(locales, text);
  return locales.filter(({ language }) => language === own?.name || !(language in SMALL_WORDS));
}

/** A test for the articles, pronouns and the like of a text's language, since a Dutch "van" is no small word in English. It takes a folded word. */
export async function loadSmallWords(
  locales: readonly Intl.Locale[],
  text: string,
): Promise<(word: string) => boolean> {
  const own = await languageOf(locales, text);
  return (word) => own?.small.has(word) ?? false;
}
