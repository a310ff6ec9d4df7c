// regexpp would be a fifth of the page's JavaScript. The library only parses patterns without the `v` flag, in browsers
// that have their own Unicode tables, so the build leaves the rest out.
import { minifySync, type Plugin, parseSync, Visitor } from 'vite';

/** Methods that only the `v` flag, or a whole literal with its flags, can reach. */
const UNREACHED =
  /Class(Set|Union|String|Intersection|Subtraction)|NestedClass|StringAlternative|^(validate|parse|on)Literal|validateFlags|RegExp(Body|Flags)/;

/** Names that never leave regexpp. */
const INTERNAL = /^(_[a-z]|(consume|eat|on)[A-Z])/;

/** regexpp's functions that look something up in its Unicode tables, each with one that asks `RegExp` instead. */
const REPLACEMENTS = {
  isLargeIdStart: String.raw`(point) => point <= 0x10ffff && /\p{ID_Start}/u.test(String.fromCodePoint(point))`,
  isLargeIdContinue: String.raw`(point) => point <= 0x10ffff && /\p{ID_Continue}/u.test(String.fromCodePoint(point))`,
  isValidUnicodeProperty: "(_, name, value) => isProperty(name + '=' + value)",
  isValidLoneUnicodeProperty: '(_, name) => isProperty(name)',
  isValidLoneUnicodePropertyOfString: '() => false',
};

const IS_PROPERTY = String.raw`function isProperty(name) {
  try {
    return Boolean(new RegExp('\\p{' + name + '}', 'u'));
  } catch {
    return false;
  }
}`;

export function slimRegexpp(): Plugin {
  return { name: 'slim-regexpp', transform: { filter: { id: /regexpp\/index\.mjs$/ }, handler: slim } };
}

export function slim(source: string): string {
  const options = { module: true, mangleProps: { include: INTERNAL } };
  const { code, errors } = minifySync('regexpp.js', withoutUnreached(withoutUnicodeTables(source)), options);
  if (errors.length > 0) throw new Error(errors[0].message);
  return code;
}

function withoutUnicodeTables(source: string): string {
  let code = source.replaceAll('new DataSet(', '/* @__PURE__ */ new DataSet(');
  for (const [name, replacement] of Object.entries(REPLACEMENTS)) {
    const declaration = `function ${name}(`;
    if (!code.includes(declaration)) throw new Error(`regexpp no longer has ${name}. Update slim-regexpp.ts.`);
    code = code.replace(declaration, () => `const ${name} = ${replacement};\nfunction ${name}FromTables(`);
  }
  return `${IS_PROPERTY}\n${code}`;
}

function withoutUnreached(source: string): string {
  let kept = '';
  let position = 0;
  new Visitor({
    MethodDefinition({ key, start, end }) {
      if (key.type !== 'Identifier' || !UNREACHED.test(key.name)) return;
      kept += source.slice(position, start);
      position = end;
    },
  }).visit(parseSync('regexpp.js', source).program);
  return kept + source.slice(position);
}
