/** The words by which a message is matched with a tool, or with an item of a list. */
import { stemmer } from 'stemmer';

/** English words that name no task. In a message such as "Thanks, that is great" they would match by chance. */
const FILLER = new Set(
  `a about again also am an and any are as at be been but by can could did do does for from good great had has have he
  hello her hi his how i if in into is it its just like me my need no not now of ok okay on or our please s she should so
  some sure t than thank thanks that the their them then there these they this to too us want was we were what when where
  which who why will with would yes you your`.split(/\s+/),
);

/** These scripts have no spaces, or none before a particle, so each character counts as a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;

/** The stems of a text's telling words, without case or accents. */
export function wordStems(text: string, withNumbers = false): string[] {
  const plain = spaced(text)
    .replace(UNSPACED, ' $& ')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const words = plain.match(withNumbers ? /[\p{L}\p{M}]+|\p{N}+/gu : /[\p{L}\p{M}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map((word) => stemmer(word));
}

/** Puts spaces into `getHTTPStatus` and `read_file`. */
export const spaced = (text: string): string =>
  text.replace(/(\p{Ll})(?=\p{Lu})|(\p{Lu})(?=\p{Lu}\p{Ll}{2})|(\S)[_.](?=\p{L})/gu, '$1$2$3 ');
