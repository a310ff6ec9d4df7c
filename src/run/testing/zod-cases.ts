/** Zod schemas, each with values that it is likely to accept. Zod itself has the last word. */
import fc from 'fast-check';
import { z } from 'zod';

const some = fc.constantFrom;
const like = (pattern) => fc.stringMatching(pattern);
const text = fc.string({ unit: some(...'aZ09 _-/\\"\'<&:,{}\n\té中🧭'), maxLength: 8 });
const around = (middle) => fc.tuple(text, text).map(([before, after]) => before + middle + after);
const instant = fc
  .date({ min: new Date(0), max: new Date('2100'), noInvalidDate: true })
  .map((date) => date.toISOString());
const ipv6 = fc.oneof(fc.ipV6(), some('::ffff:1.2.3.4', '::', '1:2:3:4:5:6:7::'));
const url = fc.oneof(
  fc.webUrl({ withQueryParameters: true, withFragments: true }),
  text.map((path) => `https://example.org/Čakovec?q[]=${path}`),
  some('https://münchen.de/a b', 'HTTP://A.DE/%', 'magnet:?xt=1', ' https://a.de/|^ '),
);
const hashes = Object.entries({ md5: 16, sha1: 20, sha256: 32, sha384: 48, sha512: 64 }).flatMap(([name, size]) =>
  ['hex', 'base64', 'base64url'].map((enc) => [
    z.hash(name, { enc }),
    fc.uint8Array({ minLength: size, maxLength: size }).map((bytes) => Buffer.from(bytes).toString(enc)),
  ]),
);

export const STRINGS = [
  [z.string(), text],
  [z.string().min(2).max(6), text],
  [z.string().length(2), some('ab', '🧭é')],
  [z.email(), fc.oneof(like(/^[a-z_'+]{1,4}[A-Z]@[a-z][a-z-]{0,3}\.[a-zA-Z]{2,3}$/), fc.emailAddress())],
  [z.email({ pattern: z.regexes.unicodeEmail }), some('žuti@čakovec', 'a..b@c')],
  [z.email({ pattern: z.regexes.html5Email }), some('.a@localhost')],
  [z.url(), url],
  [z.httpUrl(), url],
  [z.guid(), like(/^[\da-fA-F]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)],
  [z.uuid(), fc.uuid()],
  [z.uuidv4(), fc.uuid({ version: 4 })],
  [z.uuidv6(), fc.uuid({ version: 6 })],
  [z.uuidv7(), fc.uuid({ version: 7 }).map((id) => id.toUpperCase())],
  [z.hostname(), fc.oneof(fc.domain(), some('example.org.', 'localhost'))],
  [z.emoji(), some('🧭', '👩‍👩‍👧', '🇭🇷', '1️⃣')],
  [z.nanoid(), like(/^[\w-]{21}$/)],
  [z.cuid(), like(/^[cC][0-9a-z]{8,12}$/)],
  [z.cuid2(), like(/^[0-9a-z]{1,12}$/)],
  [z.ulid(), fc.ulid()],
  [z.xid(), like(/^[0-9a-vA-V]{20}$/)],
  [z.ksuid(), like(/^[A-Za-z0-9]{27}$/)],
  [z.ipv4(), fc.ipV4()],
  [z.ipv6(), ipv6],
  [z.cidrv4(), fc.ipV4().map((address) => `${address}/24`)],
  [z.cidrv6(), ipv6.map((address) => `${address}/128`)],
  [z.mac(), like(/^([\dA-F]{2}:){5}[\dA-F]{2}$/)],
  [z.base64(), fc.base64String()],
  [z.base64url(), like(/^([\w-]{4}){0,2}[\w-]{2,4}$/)],
  [z.hex(), like(/^[\da-fA-F]{0,9}$/)],
  [z.e164(), like(/^\+[1-9]\d{6,14}$/)],
  [z.jwt(), some(`${btoa('{"alg":"HS256"}')}.e30.x`)],
  [z.creditCard(), some('4111 1111 1111 1111', '4111111111111111')],
  [z.iban(), some('DE89370400440532013000')],
  [z.currencyCode(), some('EUR', 'ZWG')],
  ...hashes,
  [z.iso.date(), instant.map((iso) => iso.slice(0, 10))],
  [z.iso.time(), fc.tuple(instant, some(16, 19, 23)).map(([iso, end]) => iso.slice(11, end))],
  [z.iso.datetime(), instant],
  [z.iso.datetime({ offset: true }), instant.map((iso) => iso.replace('Z', '+05:45'))],
  [z.iso.datetime({ local: true }), instant.map((iso) => iso.slice(0, 16))],
  [z.iso.datetime({ precision: -1 }), instant.map((iso) => `${iso.slice(0, 16)}Z`)],
  [z.iso.duration(), like(/^P(\dY)?(\dM)?(\d\dD)?T(\dH)?(\dM)?\d([.,]\d)?S$/)],
  [z.coerce.date(), fc.oneof(instant, some('2024-05-01', 'May 1, 2024', 1714557600000))],
  [z.string().regex(/^#[0-9a-f]{6}$/i), like(/^#[0-9a-fA-F]{6}$/)],
  [z.string().regex(/^[a-zž]+$/iu), some('ŽUTI', 'Ana')],
  [z.string().regex(/^a.b$/s), some('a\nb')],
  [z.string().regex(/^b$/m), some('a\nb\nc')],
  [z.string().regex(/^.{2}$/), some('🧭', 'ab')],
  [z.string().regex(/\b(\w)\1/), some('a bb')],
  [z.string().startsWith('a.').endsWith('$'), around('').map((middle) => `a.${middle}$`)],
  [z.string().includes('x', { position: 1 }), around('\nx')],
  [z.string().lowercase(), some('žuti 1', 'Ž')],
  [z.string().uppercase(), some('ŽUTI 1')],
  [z.string().trim().min(1).max(3), some('  abc  ', 'a')],
  [
    z
      .string()
      .trim()
      .toLowerCase()
      .email()
      .regex(/^[^A-Z]+$/),
    some(' Ana@Example.org '),
  ],
  [z.string().normalize().length(1), some('e\u0301')],
  [z.stringFormat('date', (value) => value.includes('/')), some('1/5/24')],
  [z.stringbool(), some('yes', 'FALSE')],
  [z.templateLiteral([z.number(), z.enum(['px', 'em'])]), some('1.5px', '-2em')],
  [
    z.enum(['None', 'True', 'café', 'a/b', 'say "hi"', "it's", '🎂 <b>']),
    some('None', 'True', 'café', 'a/b', 'say "hi"', "it's", '🎂 <b>'),
  ],
];

const double = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const decimal = fc
  .tuple(fc.integer({ min: -99999, max: 99999 }), fc.integer({ min: -9, max: 9 }))
  .map(([digits, power]) => Number(`${digits}e${power}`));
const multiples = (digits, power) =>
  fc.integer({ min: -9999, max: 9999 }).map((count) => Number(`${count * digits}e${power}`));
const any = fc.oneof(
  decimal,
  decimal,
  double.filter((value) => Math.abs(value) < 2 ** 53 || Math.abs(value) > 1e30),
);
const whole = fc.oneof(fc.maxSafeInteger(), fc.integer({ min: -300, max: 300 }), multiples(1, 5));

export const NUMBERS = [
  ...[z.number(), z.float32(), z.float64(), z.coerce.number()].map((schema) => [schema, any]),
  ...['positive', 'negative', 'nonnegative', 'nonpositive', 'finite'].map((check) => [z.number()[check](), any]),
  ...['gt', 'gte', 'lt', 'lte', 'min', 'max'].map((check) => [
    z.number()[check](0.125),
    fc.oneof(any, some(0.125, 0.12, 0.13)),
  ]),
  ...[z.int(), z.int32(), z.uint32(), z.number().int().positive(), z.number().safe()].map((schema) => [schema, whole]),
  [z.int().min(-128).max(127), fc.integer({ min: -128, max: 127 })],
  [z.number().multipleOf(0.01), multiples(1, -2)],
  [z.number().multipleOf(1e-8), multiples(1, -8)],
  [z.number().step(0.25).max(5000), multiples(25, -2)],
  [z.int().multipleOf(3).multipleOf(500), multiples(15, 2)],
  [z.literal([1, 0.5, 1e6, 1e-7]), some(1, 0.5, 1e6, 1e-7)],
];

const leaf = some(...STRINGS, ...NUMBERS, ...NUMBERS, [z.boolean(), fc.boolean()]).chain(([schema, values]) =>
  values.filter((value) => schema.safeParse(value).success).map((value) => [schema, value]),
);
const key = some('a', 'first name', 'dc:title', 'prix €', 'a/b');

/** A schema and one value, as `[schema, value]`. */
export const zodCase = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 2 },
    leaf,
    tie('any').map(([schema, value]) => [z.array(schema).max(3), [value, value]]),
    tie('any').map(([schema, value]) => [z.tuple([schema.nullable(), schema.nullable()]), [value, null]]),
    fc.tuple(key, tie('any')).map(([name, [schema, value]]) => [z.record(z.string(), schema), { [name]: value }]),
    fc
      .tuple(key, tie('any'), tie('any'))
      .map(([name, [first, one], [second, other]]) => [
        z.discriminatedUnion('kind', [
          z.object({ kind: z.literal(1), [name]: second }),
          z.object({ kind: z.literal(2), [name]: first, more: second.optional() }),
        ]),
        { [name]: one, more: other, kind: 2 },
      ]),
  ),
})).any;
