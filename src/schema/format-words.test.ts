import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { compileSchema } from '../automaton/compile-schema.js';

const valibot = (action) => toStandardJsonSchema(v.pipe(v.string(), action));
const format = (name) => ({ type: 'string', format: name });
const messages = (schema, text = 'Next day!') =>
  compileSchema(schema)
    .validate(text)
    .map(({ message }) => message);

test.each([
  ['a date as YYYY-MM-DD', [z.iso.date(), valibot(v.isoDate()), format('date'), z.toJSONSchema(z.iso.date())]],
  ['a time as HH:MM:SS', [z.iso.time(), valibot(v.isoTimeSecond())]],
  ['a time as HH:MM', [z.iso.time({ precision: -1 }), valibot(v.isoTime())]],
  ['a time as HH:MM:SS+HH:MM, with its offset', [format('time')]],
  ['a date and time as YYYY-MM-DDTHH:MM:SSZ, in UTC', [z.iso.datetime(), z.toJSONSchema(z.iso.datetime())]],
  ['a date and time as YYYY-MM-DDTHH:MM:SS.sssZ, in UTC', [z.iso.datetime({ precision: 3 })]],
  ['a date and time as YYYY-MM-DDTHH:MM:SS', [z.iso.datetime({ local: true })]],
  ['a date and time as YYYY-MM-DDTHH:MM', [valibot(v.isoDateTime())]],
  [
    'a date and time as YYYY-MM-DDTHH:MM:SS+HH:MM, with its offset',
    [z.iso.datetime({ offset: true }), valibot(v.isoTimestamp()), type('string.date.iso'), format('date-time')],
  ],
  ['an email address', [z.email(), valibot(v.email()), type('string.email'), format('email')]],
  ['a whole URL, with its scheme', [z.url(), valibot(v.url()), type('string.url'), format('uri')]],
  ['an IPv4 address', [z.ipv4(), valibot(v.ipv4()), type('string.ip.v4'), format('ipv4')]],
  ['a text that starts with "ab"', [z.string().startsWith('ab')]],
  ['a text that ends with ".png"', [z.string().endsWith('.png')]],
  ['a valid ulid', [z.ulid(), valibot(v.ulid())]],
])('the feedback says "must be %s"', (words, schemas) => {
  expect(schemas.map((schema) => messages(schema))).toEqual(schemas.map(() => [`must be ${words}`]));
});

test('no format of Zod’s is explained by its pattern', () => {
  const makers = [z.uuid, z.guid, z.e164, z.base64, z.cidrv4, z.cidrv6, z.emoji, z.hostname, z.nanoid, z.iso.duration];
  for (const make of makers) expect(messages(make())).toEqual([expect.stringMatching(/^must be [\w ,/+]+$/)]);
});

test('an app’s own pattern is quoted, since nothing else says what it asks for', () => {
  for (const schema of [z.string().regex(/^[A-Z]{3}$/), valibot(v.regex(/^[A-Z]{3}$/)), { pattern: '^[A-Z]{3}$' }])
    expect(messages(schema)).toEqual(['must match the pattern ^[A-Z]{3}$']);
  expect(messages({ format: 'date', pattern: '^2027' }, '2020-01-01')).toEqual(['must match the pattern ^2027']);
});
