/** The formats that the mask and the validator assert, both from this table. Any other `format` is an annotation. */
import { type Language, matches } from './language/language.js';
import { type BoundedText, countCodePoints, isRegExp, Pattern } from './language/pattern.js';
import { getOrMake } from './memo.js';

export interface Format {
  readonly name: string;
  /** Undefined if the mask cannot follow the format. */
  readonly bounded: BoundedText | undefined;
  test(text: string): boolean;
}

const HEX = '[0-9A-Fa-f]';

const BY_FOUR = '(?:0[48]|[2468][048]|[13579][26])';
const LEAP_YEAR = `(?:\\d\\d${BY_FOUR}|(?:00|${BY_FOUR})00)`;
const MONTH_DAY = '(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)';
const DATE = `(?:\\d{4}-${MONTH_DAY}|${LEAP_YEAR}-02-29)`;
const HOUR_MINUTE = '(?:[01]\\d|2[0-3]):[0-5]\\d';
const FRACTION = '(?:\\.\\d+)?';
// A leap second is taken only in UTC: under another offset it falls at another minute.
const TIME = `(?:${HOUR_MINUTE}:[0-5]\\d${FRACTION}(?:[Zz]|[+-]${HOUR_MINUTE})|23:59:60${FRACTION}(?:[Zz]|[+-]00:00))`;

const DURATION_TIME = 'T(?:\\d+H(?:\\d+M(?:\\d+S)?)?|\\d+M(?:\\d+S)?|\\d+S)';
const DURATION_DATE = '(?:\\d+Y(?:\\d+M(?:\\d+D)?)?|\\d+M(?:\\d+D)?|\\d+D)';

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`;
const GROUP = `${HEX}{1,4}`;
const LAST_32_BITS = `(?:${GROUP}:${GROUP}|${IPV4})`;
/** Up to `before` groups, then `::`, then exactly as many as may still follow (RFC 3986, section 3.2.2). */
const shortened = (before: number): string => {
  const head = before === 0 ? '' : `(?:(?:${GROUP}:){0,${before - 1}}${GROUP})?`;
  return `${head}::${before <= 5 ? `(?:${GROUP}:){${5 - before}}${LAST_32_BITS}` : before === 6 ? GROUP : ''}`;
};
const IPV6 = `(?:(?:${GROUP}:){6}${LAST_32_BITS}|${[0, 1, 2, 3, 4, 5, 6, 7].map(shortened).join('|')})`;

/** What the internationalised formats take beside ASCII: RFC 3987's `ucschar`, with the astral planes whole. */
const BEYOND_ASCII = '\\u00a0-\\ud7ff\\uf900-\\ufdcf\\ufdf0-\\uffef\\u{10000}-\\u{efffd}';

/** RFC 3986's URI, or with `reference` a relative one too. */
function uri(letters: string, reference: boolean): string {
  const character = (more: string): string => `(?:[A-Za-z0-9${letters}._~!$&'()*+,;=${more}-]|%${HEX}{2})`;
  const scheme = '[A-Za-z][A-Za-z0-9+.-]*:';
  const segments = `(?:/${character(':@/')}*)?`;
  const authority = `//(?:${character(':')}*@)?(?:\\[${IPV6}\\]|${character('')}*)(?::\\d*)?`;
  const rooted = `(?:${authority}|/${character(':@')}+)${segments}|/`;
  const rootless = `${scheme}${character(':@')}+`;
  const start = reference
    ? `(?:(?:${scheme})?(?:${rooted})|(?:${rootless}|${character('@')}+)${segments})?`
    : `(?:${scheme}(?:${rooted})|${rootless}${segments})`;
  return `${start}(?:\\?${character(':@/?')}*)?(?:#${character(':@/?')}*)?`;
}

const VARIABLE = `(?:\\w|%${HEX}{2})+(?:\\.(?:\\w|%${HEX}{2})+)*(?::[1-9]\\d{0,3}|\\*)?`;
const URI_TEMPLATE = `(?:[!#$&-;=?-[\\]_a-z~${BEYOND_ASCII}]|%${HEX}{2}|\\{[+#./;?&=,!@|]?${VARIABLE}(?:,${VARIABLE})*\\})*`;

/** A mailbox without quotes at a domain with a dot: what mail forms take. */
function email(letters: string): string {
  const word = `[A-Za-z0-9${letters}!#$%&'*+/=?^_\`{|}~-]+`;
  return `${word}(?:\\.${word})*@${label(letters, '*')}(?:\\.${label(letters, '*')})+`;
}

const label = (letters: string, repeat: string): string =>
  `[A-Za-z0-9${letters}](?:[A-Za-z0-9${letters}-]${repeat}[A-Za-z0-9${letters}])?`;
const hostname = (letters: string): string => `${label(letters, '{0,61}')}(?:\\.${label(letters, '{0,61}')})*`;

const POINTER = '(?:/(?:[^~]|~[01])*)?';

const SOURCES = new Map<string, [source: string, maxLength?: number]>([
  ['date', [DATE]],
  ['time', [TIME]],
  ['date-time', [`${DATE}[Tt]${TIME}`]],
  ['duration', [`P(?:${DURATION_DATE}(?:${DURATION_TIME})?|${DURATION_TIME}|\\d+W)`]],
  ['email', [email('')]],
  ['idn-email', [email(BEYOND_ASCII)]],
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

const formats = new Map<string, Format>([['regex', { name: 'regex', bounded: undefined, test: isRegExp }]]);

export function formatOf(name: string): Format | undefined {
  const [source, max = Infinity] = SOURCES.get(name) ?? [];
  if (source === undefined) return formats.get(name);
  return getOrMake(formats, name, () => {
    const pattern = new Pattern(`^${source}$`);
    const bounded = { language: pattern.language as Language, min: 0, max };
    return { name, bounded, test: (text) => countCodePoints(text) <= max && matches(bounded.language, text) };
  });
}
