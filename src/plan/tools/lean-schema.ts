/**
 * The model reads every token of a schema before each answer, and generators write much that tells it nothing. This
 * file takes that out of the schema that the prompt shows. The mask and the validator keep the whole.
 */
import { childPointer, isObject, type JsonObject } from '../../schema/json.js';
import { complement, intersect } from '../../schema/language/operations.js';
import { getOrMake } from '../../schema/memo.js';
import { patternOf } from '../../schema/pattern/pattern.js';
import { References } from '../../schema/read/references.js';
import { mapSubschemas } from '../prompt/plain-schema.js';

const DATE = '(19|20)\\d\\d-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])';
const TIME = '([01]\\d|2[0-3])(:[0-5]\\d){2}Z';
const OCTET = '([1-9]?\\d|1\\d\\d|2[0-4]\\d)';
const IPV4 = `${OCTET}(\\.${OCTET}){3}`;
const IPV6 = '([\\da-f]{1,4}:){7}[\\da-f]{1,4}';
const HOST = '([a-z\\d]{1,9}\\.){1,3}[a-z]{2,4}';

/** The values that a model writes when it is told only a format's name. */
const USUAL_VALUES = new Map<unknown, string>([
  ['date', DATE],
  ['time', TIME],
  ['date-time', `${DATE}T${TIME}`],
  ['duration', 'P(\\d+[YMWD]|(\\d+D)?T\\d+[HMS])'],
  ['email', `[a-z\\d]+([._-][a-z\\d]+)?@${HOST}`],
  ['hostname', HOST],
  ['uri', `https?://${HOST}(/[a-z]+)*`],
  ['uuid', '[\\da-f]{8}-[\\da-f]{4}-4[\\da-f]{3}-[89ab][\\da-f]{3}-[\\da-f]{12}'],
  ['ulid', '[0-7][\\dA-HJKMNP-TV-Z]{25}'],
  ['nanoid', '[\\w-]{21}'],
  ['ipv4', IPV4],
  ['ipv6', IPV6],
  ['cidrv4', `${IPV4}/[12]?\\d`],
  ['cidrv6', `${IPV6}/[1-9]?\\d`],
  ['mac', '([\\dA-F]{2}:){5}[\\dA-F]{2}'],
  ['e164', '\\+[1-9]\\d{7,14}'],
  ['hex', '([\\da-f]{2})+'],
  ['base64', '([A-Za-z\\d+/]{4})+'],
  ['base64url', '([\\w-]{4})+'],
  ['emoji', '[😀-🙏]+'],
]);

/** How patterns for host names bound their length. With it, they take too many states to compare. */
const HOST_LENGTH = /^\^\(\?=\.\{1,25[35]\}[\\.?]*\$\)/;

/** The ends of the ranges of safe integers, 64-bit integers and floats, which are bounds of a type and not of a field. */
const TYPE_BOUNDS = [Number.MAX_SAFE_INTEGER, 2 ** 63, 2 ** 64, 3.4028234663852886e38, Number.MAX_VALUE];

/** The schema as the prompt shows it. */
export function leanSchema(root: JsonObject): JsonObject {
  const done = new Map<JsonObject, JsonObject>();
  const lean = (schema: JsonObject): JsonObject =>
    getOrMake(done, schema, () => {
      // An object that contains itself ends here.
      done.set(schema, schema);
      const entries = Object.entries(mapSubschemas(schema, lean));
      return Object.fromEntries(entries.filter(([keyword, value]) => !tellsNothing(keyword, value, schema)));
    });
  return lean(withReachedDefinitions(root));
}

function tellsNothing(keyword: string, value: unknown, schema: JsonObject): boolean {
  if (keyword === 'pattern') return spellsOutFormat(value, schema.format);
  if (keyword === 'maximum') return TYPE_BOUNDS.includes(value as number);
  if (keyword === 'minimum') return TYPE_BOUNDS.includes(-(value as number));
  return keyword === '$schema';
}

/** Whether a pattern takes every usual value of its format. One that asks for more, such as one domain, does not. */
function spellsOutFormat(pattern: unknown, format: unknown): boolean {
  const source = USUAL_VALUES.get(format);
  if (!source) return false;
  try {
    const taken = patternOf((pattern as string).replace(HOST_LENGTH, '^')).language;
    const usual = taken && patternOf(`^${source}$`).ownLanguage;
    return Boolean(usual && intersect(usual, complement(taken))?.length === 0);
  } catch {
    // It is no pattern. Had any value been subject to it, the analysis would have said so.
    return false;
  }
}

/** Drops the definitions that nothing refers to. Servers made from an OpenAPI document give every tool all of them. */
function withReachedDefinitions(root: JsonObject): JsonObject {
  const { $defs, definitions, ...body } = root;
  const groups = Object.entries({ $defs, definitions }).filter(([, group]) => isObject(group));
  if (groups.length === 0) return root;
  const byPointer = new Map<string, unknown>();
  for (const [keyword, group] of groups) {
    for (const [name, each] of Object.entries(group as object)) byPointer.set(childPointer(`/${keyword}`, name), each);
  }

  const references = new References(root, false);
  const reached = new Set<unknown>([body]);
  const named = new Set<string>();
  for (const value of reached) {
    if (typeof value !== 'object' || value === null) continue;
    for (const member of Object.values(value)) reached.add(member);
    const { $ref, $dynamicRef } = value as JsonObject;
    if (typeof $dynamicRef === 'string') return root;
    if (typeof $ref !== 'string') continue;
    try {
      const { pointer } = references.resolve($ref, { value: value === body ? root : value, pointer: '' });
      const definition = pointer.split('/', 3).join('/');
      named.add(definition);
      reached.add(byPointer.get(definition));
    } catch {
      // What looks like a reference in an example may lead nowhere.
    }
  }

  const lean: Record<string, unknown> = { ...root };
  for (const [keyword, group] of groups) {
    const kept = Object.entries(group as object).filter(([name]) => named.has(childPointer(`/${keyword}`, name)));
    if (kept.length > 0) lean[keyword] = Object.fromEntries(kept);
    else delete lean[keyword];
  }
  return lean;
}
