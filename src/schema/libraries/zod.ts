/**
 * Zod's JSON Schema says less than Zod does, and in places something else: it loses a regular expression's flags, names
 * formats that Zod checks by other rules, and lists checks that Zod runs on a trimmed value. The mask must admit all that
 * Zod takes, so this file mends each subschema as Zod writes it, from Zod's own definitions.
 */

import { formatWords, PATTERN_WORDS } from '../format-words.js';
import { childPointer } from '../json.js';
import { sourceOf } from '../pattern/pattern.js';
import { schemaError } from '../schema.js';
import { IPV6, PARSED_URL } from '../string-formats.js';

interface Definition {
  readonly type?: string;
  readonly check?: string;
  readonly format?: string;
  readonly pattern?: RegExp;
  readonly prefix?: string;
  readonly suffix?: string;
  readonly includes?: string;
  readonly coerce?: boolean;
  readonly tx?: (text: string) => unknown;
  readonly checks?: readonly ZodNode[];
}

interface ZodNode {
  readonly _zod: { readonly def: Definition };
}

type Subschema = Record<string, unknown>;

interface Visit {
  readonly zodSchema: ZodNode;
  readonly jsonSchema: Subschema;
  readonly path: readonly (string | number)[];
}

/** Types that JSON lacks, with what to use in their place. */
const STAND_INS: Readonly<Record<string, string>> = {
  date: 'z.iso.datetime(), z.iso.date() or z.coerce.date()',
  bigint: 'z.coerce.bigint() or z.int()',
  map: 'z.record()',
  set: 'z.array()',
};
const NO_JSON_FORM = /^(date|bigint|map|set|symbol|function|custom|transform|nan)$/;

/** What the prompt asks for in place of a coerced type, and then all that is admitted. */
const COERCED: Readonly<Record<string, readonly [shown: Subschema, checked: Subschema]>> = {
  date: [{ type: 'string', format: 'date-time' }, { type: ['string', 'integer'] }],
  bigint: [
    { type: 'string', pattern: '^-?\\d+$' },
    { type: ['string', 'integer'], pattern: '^\\s*([-+]?\\d+|0[xXoObB][\\da-fA-F]+)\\s*$' },
  ],
};

/** Formats for which Zod asks `URL`, which takes more than their patterns do. */
const PARSED: Readonly<Record<string, Subschema>> = {
  url: { format: PARSED_URL },
  ipv6: { format: 'ipv6' },
  cidrv6: { pattern: `^${IPV6}/(?:12[0-8]|1[01]\\d|[1-9]?\\d)$` },
};

/** Zod's options for the JSON Schema that the prompt shows, or with `isChecked` for the one that the mask enforces. */
export function zodOptions(isChecked: boolean): Subschema {
  function override({ zodSchema, jsonSchema, path }: Visit): void {
    const { def } = zodSchema._zod;
    const { type = '' } = def;
    const pointer = path.reduce<string>(childPointer, '');
    if (def.coerce && type in COERCED) {
      if (!jsonSchema.type) Object.assign(jsonSchema, COERCED[type][Number(isChecked)]);
    } else if (type === 'undefined' || type === 'void') jsonSchema.not = {};
    else if (NO_JSON_FORM.test(type) && !['type', 'anyOf', 'oneOf', '$ref'].some((key) => key in jsonSchema)) {
      const advice = STAND_INS[type] ?? 'a type that JSON has';
      throw schemaError('invalid-schema', pointer, `is a z.${type}(), which has no JSON form. Use ${advice}.`);
    } else if (isChecked && type === 'string') mendString(def, jsonSchema, pointer);
  }
  return { unrepresentable: 'any', override };
}

function mendString(string: Definition, schema: Subschema, pointer: string): void {
  const checks = [string, ...(string.checks ?? []).map(({ _zod }) => _zod.def)];
  const formats = checks.filter(({ check }) => check === 'string_format');
  // What follows a change to the text, such as `trim()`, holds for the changed text. Only Zod can check that.
  const changeAt = checks.findIndex(({ check, format }) => check === 'overwrite' || format === 'url');
  const later = changeAt < 0 ? [] : checks.slice(changeAt + 1);
  const changed = (kind: string): boolean => later.some(({ check }) => check === kind || check === 'length_equals');
  // Trimming only shortens a text, so the text as written is long enough too.
  const onlyShortens = checks.every(({ check, tx }) => check !== 'overwrite' || tx?.(' Ǆßa ') === 'Ǆßa');
  if (changed('min_length') && !onlyShortens) delete schema.minLength;
  if (changed('max_length')) delete schema.maxLength;
  if (formats.length === 0) return;

  const [only, ...others] = formats
    .filter((check) => !later.includes(check))
    .map((check) => ({ ...keywordsOf(check, pointer), [PATTERN_WORDS]: wordsFor(check) }));
  for (const keyword of ['format', 'pattern', 'allOf']) delete schema[keyword];
  Object.assign(schema, only, others.length > 0 && { allOf: others });
}

/** An app's own pattern has no words, and is quoted. */
function wordsFor({ format = 'regex', pattern, prefix, suffix, includes }: Definition): string | undefined {
  const part = prefix ?? suffix ?? includes;
  if (part === undefined) return format === 'regex' ? undefined : formatWords(format, pattern);
  return `a text that ${prefix ? 'starts with' : suffix ? 'ends with' : 'holds'} ${JSON.stringify(part)}`;
}

function keywordsOf({ format = '', pattern }: Definition, pointer: string): Subschema {
  if (Object.hasOwn(PARSED, format)) return PARSED[format];
  if (!pattern || pattern.flags.includes('v')) return {};
  if (!pattern.unicode && /(?<!\\)\\[pP]\{/.test(pattern.source))
    throw schemaError(
      'invalid-schema',
      pointer,
      `has \\p{…} in ${pattern}, where it means plain letters. Add the u flag.`,
    );
  // Zod looks for a part of a text without its pattern, whose dots would stop at a newline.
  return { pattern: sourceOf(format === 'includes' ? new RegExp(pattern, 's') : pattern) };
}
