/**
 * Many schemas' patterns were written for Python, Go, Java or PCRE. Without the `u` flag JavaScript would take nearly all
 * of them, and give some another meaning. So what has one plain meaning is put in JavaScript's terms, and the rest is
 * left for `RegExp` to refuse under that flag.
 */

const POSIX_CLASSES = new Map(
  Object.entries({
    alpha: 'A-Za-z',
    digit: '0-9',
    alnum: 'A-Za-z0-9',
    upper: 'A-Z',
    lower: 'a-z',
    xdigit: '0-9A-Fa-f',
    word: '\\w',
    space: '\\t-\\r ',
    blank: '\\t ',
    punct: '!-\\/:-@\\[-`{-~',
    graph: '!-~',
    print: ' -~',
    cntrl: '\\x00-\\x1f\\x7f',
    ascii: '\\x00-\\x7f',
  }),
);

const ESCAPE = String.raw`\\[pPux]\{[^}]*\}|\\[pP][A-Z]|\\.`;
const POSIX_CLASS = String.raw`\[:\^?[a-z]+:\]`;
/** In other dialects a class may start with `]`. JavaScript's `[]` and `[^]` are meant if no other `]` would close one. */
const CLASS = String.raw`\[\^?(?:\](?=[^[\]\\]*\]))?(?:${POSIX_CLASS}|\\.|[^\]\\])*\]`;
const TOKEN = new RegExp(String.raw`${ESCAPE}|(${CLASS})(\]?)|\{(?:\d+,?\d*|,\d+)\}|\(\?P(?:<|=\w+\))|[{}\]]`, 'gsu');
const CLASS_TOKEN = new RegExp(`${ESCAPE}|${POSIX_CLASS}|.`, 'gsu');

/** A pattern between slashes, which as it stands could match nothing, since an anchor is beside one of them. */
const LITERAL = /^\/(\^.*|.*[^\\]\$)\/([gimsu]*)$/s;

/** The pattern as JavaScript writes it under the `u` flag, but for groups that set flags, such as `(?i)`. */
export function toJavaScript(source: string): string {
  const [, body, flags] = LITERAL.exec(source) ?? [];
  if (body !== undefined) return toJavaScript(`(?${flags.replace('g', '')}u)${body}`);
  return source.replace(TOKEN, (token, characterClass?: string, bracket = '') => {
    if (token[0] === '\\') return translateEscape(token, false);
    if (characterClass) return translateClass(characterClass, bracket !== '');
    if (token[0] === '(') return token === '(?P<' ? '(?<' : `\\k<${token.slice(4, -1)}>`;
    return token.length === 1 ? `\\${token}` : token.replace('{,', '{0,');
  });
}

function translateEscape(token: string, inClass: boolean): string {
  const [, letter, ...rest] = token;
  if (!/[a-z\d]/i.test(letter)) return `\\u{${(letter.codePointAt(0) as number).toString(16)}}`;
  if (/[pP]/.test(letter) && rest.length > 0)
    return translateProperty(letter, rest.join('').replace(/[{}]/g, ''), inClass);
  if (letter === 'x' && rest.length > 0) return `\\u${rest.join('')}`;
  if (inClass) return token;
  return letter === 'A' ? '(?-m:^)' : /[zZ]/.test(letter) ? '(?-m:$)' : token;
}

/** `\pL`, Java's `\p{Alnum}` and `\p{IsLatin}`, and a script's bare name. */
function translateProperty(letter: string, written: string, inClass: boolean): string {
  const name = written.replace(/^Is(?=[A-Z])/, '');
  if (isRegExp(`\\p{${name}}`)) return `\\${letter}{${name}}`;
  const members = letter === 'p' && POSIX_CLASSES.get(name.toLowerCase());
  return !members ? `\\${letter}{Script=${name}}` : inClass ? members : `[${members}]`;
}

/** `isDoubled` says that another `]` follows the class at once, which in other dialects may close a nested class. */
function translateClass(token: string, isDoubled: boolean): string {
  const open = token.startsWith('[^') ? '[^' : '[';
  const inside = token.slice(open.length, -1);
  const members: string[] = inside.match(CLASS_TOKEN) ?? [];
  if (/^:[a-z]+:$/.test(inside) && POSIX_CLASSES.has(inside.slice(1, -1)))
    return translateClass(`${open}[${inside}]]`, isDoubled);
  const nests = members.includes('[') && (isDoubled || inside.includes('&&['));
  if (nests || /[^\\]-[^\\]&&./.test(inside)) throw new SyntaxError(`${token} nests or intersects classes`);
  const isSet = (member = ''): boolean => /^\\[dswp]|^\[:/i.test(member);
  const translated = members.map((member, index) => {
    if (member[0] === '\\') return translateEscape(member, true);
    if (member === ']' || (member === '-' && (isSet(members[index - 1]) || isSet(members[index + 1]))))
      return `\\${member}`;
    const named = isSet(member) ? POSIX_CLASSES.get(member.slice(2, -2)) : member;
    if (named === undefined) throw new SyntaxError(`${member} is not a class that it knows`);
    return named;
  });
  return `${open}${translated.join('')}]${isDoubled ? '\\]' : ''}`;
}

export function isRegExp(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}
