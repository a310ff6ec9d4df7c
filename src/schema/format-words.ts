/**
 * Says in words what a format asks for. The words go back to the model, which can do nothing with a library's pattern but
 * read it out. They hold no sample values, since a small model would copy one in the place of the user's.
 */

/** A keyword of the library's own, which gives the words for the `pattern` beside it. */
export const PATTERN_WORDS = 'x-toolmask-pattern-words';

interface Test {
  test(text: string): boolean;
}

/** Libraries differ on seconds and offsets, and have options for both. So each layout has a sample to try on the pattern. */
const CLOCKS = ['12:00:00', '12:00', '12:00:00.000', '12:00:00.000000'].flatMap((clock) =>
  ['+01:00', '', 'Z'].map((zone) => ({
    sample: clock + zone,
    layout: 'HH:MM:SS.ssssss'.slice(0, clock.length) + (zone === 'Z' ? 'Z, in UTC' : zone && '+HH:MM, with its offset'),
  })),
);

/** The names are those of JSON Schema, Zod, Valibot and ArkType, in lower case and without `iso`, `-` or `_`. */
const WORDS: readonly (readonly [names: RegExp, words: string])[] = [
  [/^date$/, 'a date as YYYY-MM-DD'],
  [/^week$/, 'a week as YYYY-Www'],
  [/^duration$/, 'a duration as PnYnMnDTnHnMnS, with only the units that it needs'],
  [/email$/, 'an email address'],
  [/^(idn)?hostname$|^domain$/, 'a host name, with no scheme or path'],
  [/^(uri|iri|url)$/, 'a whole URL, with its scheme'],
  [/^[ui]rireference$/, 'a URL or a path'],
  [/^uritemplate$/, 'a URL template'],
  [/^[ug]uid$/, 'a UUID, in groups of 8, 4, 4, 4 and 12 hexadecimal digits'],
  [/^ip$/, 'an IP address'],
  [/^ipv4$/, 'an IPv4 address'],
  [/^ipv6$/, 'an IPv6 address'],
  [/^cidrv[46]$/, 'a range of IP addresses, as address/bits'],
  [/^mac(48|64)?$/, 'a MAC address'],
  [/^e164$/, 'a phone number as + and then only digits, with its country code'],
  [/^hex(adecimal)?$/, 'hexadecimal digits'],
  [/^hexcolor$/, 'a colour as #RRGGBB'],
  [/^digits$/, 'only digits'],
  [/^lowercase$/, 'in lower case'],
  [/^uppercase$/, 'in upper case'],
  [/^emoji$/, 'only emoji'],
  [/^slug$/, 'a slug of lower-case words and hyphens'],
  [/^jsonpointer$/, 'a JSON Pointer, which starts with /'],
  [/^regex$/, 'a regular expression'],
];

/** What follows "must be". `pattern` is the one that goes with the format, if there is one. */
export function formatWords(format: string, pattern?: Test): string {
  const name = format.toLowerCase().replace(/^iso|[-_]/g, '');
  const [isTime, hasDate] = /^(?:time(?:second)?|(datetime(?:second)?|timestamp))$/.exec(name) ?? [];
  if (!isTime) return WORDS.find(([names]) => names.test(name))?.[1] ?? `a valid ${format.replaceAll('_', ' ')}`;
  const { layout } = CLOCKS.find(({ sample }) => pattern?.test(hasDate ? `2000-01-01T${sample}` : sample)) ?? CLOCKS[0];
  return hasDate ? `a date and time as YYYY-MM-DDT${layout}` : `a time as ${layout}`;
}
