/** The formats that the mask and the validator assert, both from this table. Any other `format` is an annotation. */
import { Pattern } from './language/pattern.js';
import { getOrMake } from './memo.js';

export interface Format {
  readonly name: string;
  readonly pattern: Pattern;
  readonly maxLength: number;
}

const HEX = '[0-9A-Fa-f]';
const ALNUM = '[A-Za-z0-9]';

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

const uriCharacter = (more: string): string => `(?:[A-Za-z0-9._~!$&'()*+,;=${more}-]|%${HEX}{2})`;
const SCHEME = '[A-Za-z][A-Za-z0-9+.-]*:';
const AUTHORITY = `//(?:${uriCharacter(':')}*@)?(?:\\[${IPV6}\\]|${uriCharacter('')}*)(?::\\d*)?`;
const SEGMENTS = `(?:/${uriCharacter(':@/')}*)?`;
const QUERY_FRAGMENT = `(?:\\?${uriCharacter(':@/?')}*)?(?:#${uriCharacter(':@/?')}*)?`;
const ROOTED = `${AUTHORITY}${SEGMENTS}|/(?:${uriCharacter(':@')}+${SEGMENTS})?`;

const MAILBOX_WORD = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const LABEL = `${ALNUM}(?:[A-Za-z0-9-]*${ALNUM})?`;
const SHORT_LABEL = `${ALNUM}(?:[A-Za-z0-9-]{0,61}${ALNUM})?`;
const POINTER = '(?:/(?:[^~]|~[01])*)?';

const SOURCES = new Map<string, [source: string, maxLength?: number]>([
  ['date', [DATE]],
  ['time', [TIME]],
  ['date-time', [`${DATE}[Tt]${TIME}`]],
  ['duration', [`P(?:${DURATION_DATE}(?:${DURATION_TIME})?|${DURATION_TIME}|\\d+W)`]],
  ['email', [`${MAILBOX_WORD}(?:\\.${MAILBOX_WORD})*@${LABEL}(?:\\.${LABEL})+`]],
  ['hostname', [`${SHORT_LABEL}(?:\\.${SHORT_LABEL})*`, 253]],
  ['ipv4', [IPV4]],
  ['ipv6', [IPV6]],
  ['uri', [`${SCHEME}(?:${ROOTED}|${uriCharacter(':@')}+${SEGMENTS})${QUERY_FRAGMENT}`]],
  [
    'uri-reference',
    [
      `(?:(?:${SCHEME})?(?:${ROOTED})|(?:${SCHEME}${uriCharacter(':@')}+|${uriCharacter('@')}+)${SEGMENTS})?${QUERY_FRAGMENT}`,
    ],
  ],
  ['uuid', [`${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`]],
  ['json-pointer', [POINTER]],
  ['relative-json-pointer', [`(?:0|[1-9]\\d*)(?:#|${POINTER})`]],
]);

const formats = new Map<string, Format>();

export function formatOf(name: string): Format | undefined {
  const [source, maxLength = Infinity] = SOURCES.get(name) ?? [];
  return source === undefined
    ? undefined
    : getOrMake(formats, name, () => ({ name, pattern: new Pattern(`^${source}$`), maxLength }));
}
