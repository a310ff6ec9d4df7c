/** The formats that the mask and the validator assert, both from this table. Any other `format` is reported as unchecked. */

import { type Language, matches } from './language/language.js';
import { getOrMake } from './memo.js';
import { isRegExp } from './pattern/dialects.js';
import { type BoundedText, countCodePoints, Pattern } from './pattern/pattern.js';

export interface StringFormat {
  readonly name: string;
  /** The texts that the mask admits for the format, or undefined if the mask cannot follow it. */
  readonly bounded: BoundedText | undefined;
  /** Whether `bounded` holds more than the format does. */
  readonly isLoose?: boolean;
  test(text: string): boolean;
}

const HEX = '[0-9A-Fa-f]';

const BY_FOUR = '(?:0[48]|[2468][048]|[13579][26])';
const LEAP_YEAR = `(?:\\d\\d${BY_FOUR}|(?:00|${BY_FOUR})00)`;
const MONTH_DAY = '(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)';
const DATE = `(?:\\d{4}-${MONTH_DAY}|${LEAP_YEAR}-02-29)`;
const HOUR_MINUTE = '(?:[01]\\d|2[0-3]):[0-5]\\d';
const FRACTION = '(?:\\.\\d+)?';
const clock = (halfHours: number): string => `${String(halfHours >> 1).padStart(2, '0')}:${halfHours % 2 ? 30 : '00'}`;
/** A leap second falls at 23:59 in UTC, and so at another time under each offset. Those of whole and half hours are taken. */
const LEAP_SECONDS = Array.from({ length: 48 }, (_, ahead) => {
  const minute = clock((ahead + 47) % 48)
    .replace(/30$/, '59')
    .replace(/00$/, '29');
  const offsets = ahead === 0 ? '[Zz]|[+-]00:00' : `\\+${clock(ahead)}|-${clock(48 - ahead)}`;
  return `${minute}:60${FRACTION}(?:${offsets})`;
});
const TIME = `(?:${HOUR_MINUTE}:[0-5]\\d${FRACTION}(?:[Zz]|[+-]${HOUR_MINUTE})|${LEAP_SECONDS.join('|')})`;

/** ISO 8601's durations, as Pydantic and Temporal write them: any units, with a sign, and a fraction on the last. */
const amount = (unit: string): string => `(?:\\d+${unit}|\\d+[.,]\\d+${unit}$)?`;
const DURATION = `[+-]?P(?!$)${[...'YMWD'].map(amount).join('')}(?:T(?!$)${[...'HMS'].map(amount).join('')})?`;

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`;
const GROUP = `${HEX}{1,4}`;
const LAST_32_BITS = `(?:${GROUP}:${GROUP}|${IPV4})`;
/** Up to `before` groups, then `::`, then exactly as many as may still follow (RFC 3986, section 3.2.2). */
const shortened = (before: number): string => {
  const head = before === 0 ? '' : `(?:(?:${GROUP}:){0,${before - 1}}${GROUP})?`;
  return `${head}::${before <= 5 ? `(?:${GROUP}:){${5 - before}}${LAST_32_BITS}` : before === 6 ? GROUP : ''}`;
};
export const IPV6: string = `(?:(?:${GROUP}:){6}${LAST_32_BITS}|${[0, 1, 2, 3, 4, 5, 6, 7].map(shortened).join('|')})`;

/** What the internationalised formats take beside ASCII: RFC 3987's `ucschar`, with the astral planes whole. */
const BEYOND_ASCII = '\\u00a0-\\ud7ff\\uf900-\\ufdcf\\ufdf0-\\uffef\\u{10000}-\\u{efffd}';

/** RFC 3986's URI, or with `reference` a relative one too. */
function uri(letters: string, reference: boolean): string {
  const character = (more: string): string => `(?:[A-Za-z0-9${letters}._~!$&'()*+,;=${more}-]|%${HEX}{2})`;
  const scheme = '[A-Za-z][A-Za-z0-9+.-]*:';
  const segments = `(?:/${character(':@/')}*)?`;
  const authority = `//(?:${character(':')}*@)?(?:\\[(?:${IPV6}|[vV]${HEX}+\\.[\\w.~!$&'()*+,;=:-]+)\\]|${character('')}*)(?::\\d*)?`;
  const rooted = `(?:${authority}|/${character(':@')}+)${segments}|/`;
  const rootless = `${scheme}${character(':@')}+`;
  const start = reference
    ? `(?:(?:${scheme})?(?:${rooted})|${scheme}|(?:${rootless}|${character('@')}+)${segments})?`
    : `(?:${scheme}(?:${rooted})?|${rootless}${segments})`;
  // An IRI's query may hold private-use characters too.
  const query = character(`:@/?${letters && '\\ue000-\\uf8ff\\u{f0000}-\\u{10fffd}'}`);
  return `${start}(?:\\?${query}*)?(?:#${character(':@/?')}*)?`;
}

const VARIABLE = `(?:\\w|%${HEX}{2})+(?:\\.(?:\\w|%${HEX}{2})+)*(?::[1-9]\\d{0,3}|\\*)?`;
const URI_TEMPLATE = `(?:[!#$&-;=?-[\\]_a-z~${BEYOND_ASCII}]|%${HEX}{2}|\\{[+#./;?&=,!@|]?${VARIABLE}(?:,${VARIABLE})*\\})*`;

/** RFC 5321's mailbox. An IPv6 address in it is held only to its characters, since its grammar takes 500 states. */
function email(letters: string): string {
  const word = `[A-Za-z0-9${letters}!#$%&'*+/=?^_\`{|}~-]+`;
  const quoted = `"(?:[ !#-[\\]-~${letters}]|\\\\[ -~])*"`;
  const domain = `${label(letters, '*')}(?:\\.${label(letters, '*')})*`;
  return `(?:${word}(?:\\.${word})*|${quoted})@(?:${domain}|\\[(?:${IPV4}|IPv6:[0-9A-Fa-f:.]+)\\])`;
}

const label = (letters: string, repeat: string): string =>
  `[A-Za-z0-9${letters}](?:[A-Za-z0-9${letters}-]${repeat}[A-Za-z0-9${letters}])?`;
const hostname = (letters: string): string => `${label(letters, '{0,61}')}(?:\\.${label(letters, '{0,61}')})*`;

const POINTER = '(?:/(?:[^~]|~[01])*)?';

const SOURCES = new Map<string, [source: string, maxLength?: number]>([
  ['date', [DATE]],
  ['time', [TIME]],
  ['date-time', [`${DATE}[Tt]${TIME}`]],
  ['duration', [DURATION]],
  ['email', [email('')]],
  ['idn-email', [email('\\u0080-\\u{10ffff}')]],
  ['hostname', [hostname(''), 253]],
  ['idn-hostname', [hostname(BEYOND_ASCII), 253]],
  ['ipv4', [IPV4]],
  ['ipv6', [IPV6]],
  ['uri', [uri('', false)]],
  ['uri-reference', [uri('', true)]],
  ['iri', [uri(BEYOND_ASCII, false)]],
  ['iri-reference', [uri(BEYOND_ASCII, true)]],
  ['uri-template', [URI_TEMPLATE]],
  ['uuid', [`${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`]],
  ['json-pointer', [POINTER]],
  ['relative-json-pointer', [`(?:0|[1-9]\\d*)(?:#|${POINTER})`]],
]);

/** The format of a schema library's URLs: all that `URL` parses. The mask asks only for a scheme. */
export const PARSED_URL = '~url';
const STARTS_WITH_SCHEME = '^[\\0-\\x20\\s]*[A-Za-z][A-Za-z0-9+.\\t\\n\\r-]*:';

const formats = new Map<string, StringFormat>([['regex', { name: 'regex', bounded: undefined, test: isRegExp }]]);

const boundedBy = (source: string, max = Infinity): BoundedText => ({
  language: new Pattern(source).ownLanguage as Language,
  min: 0,
  max,
});

export function stringFormatOf(name: string): StringFormat | undefined {
  if (name === PARSED_URL) {
    const test = (text: string): boolean => URL.canParse(text.trim());
    return getOrMake(formats, name, () => ({
      name: 'URL',
      bounded: boundedBy(STARTS_WITH_SCHEME),
      isLoose: true,
      test,
    }));
  }
  const [source, max] = SOURCES.get(name) ?? [];
  if (source === undefined) return formats.get(name);
  return getOrMake(formats, name, () => {
    const bounded = boundedBy(`^${source}$`, max);
    return { name, bounded, test: (text) => countCodePoints(text) <= bounded.max && matches(bounded.language, text) };
  });
}
