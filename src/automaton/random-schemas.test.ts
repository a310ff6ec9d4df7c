import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byteVocabulary } from '../mask/testing/vocabularies.js';
import { acceptsText, randomWalk } from '../mask/testing/walk.js';
import { compileSchema } from './compile-schema.js';
import { AWKWARD_WORDS, jsonSchema, jsonValue, runs } from './testing/arbitraries.js';

const TIMEOUT = 3_000_000;
const splitAtWords = byteVocabulary({ words: AWKWARD_WORDS }).vocabulary;
const joinedToWords = byteVocabulary({
  words: [...AWKWARD_WORDS, 'x.":1,"x.":', 'a"', 'b":', 'ab",', '1"'],
}).vocabulary;

/**
 * The same schema, worded around two faults in Ajv. Its `contains` passes an empty array after a match in another,
 * unless it is made to count. Under `not`, it skips the keywords after a tuple that the array is shorter than.
 */
const reworded = (schema) =>
  JSON.parse(JSON.stringify(schema), (_, part) => {
    if (!part?.contains && !part?.prefixItems) return part;
    const { prefixItems, items, ...rest } = part;
    return { maxContains: 1e9, ...rest, allOf: [...(rest.allOf ?? []), { prefixItems, items }] };
  });

function oracle(schema) {
  const ajv = new Ajv2020({
    strict: false,
    validateSchema: false,
    meta: false,
    allErrors: true,
    code: { optimize: false },
  });
  // Its tracking of evaluated keys throws on some schemas, and none here needs it.
  ajv.opts.unevaluated = false;
  addFormats(ajv, { keywords: false });
  // Its own email format wants a dot in the domain, and takes no quotes or address literal, unlike RFC 5321.
  const [atom, label] = ["[\\w!#$%&'*+/=?^`{|}~-]+", '[a-z\\d]([a-z\\d-]*[a-z\\d])?'];
  const mailbox = `^(${atom}(\\.${atom})*|"([ !#-[\\]-~]|\\\\[ -~])*")@(${label}(\\.${label})*|\\[.+\\])$`;
  return ajv.addFormat('email', new RegExp(mailbox, 'i')).compile(reworded(schema));
}

const hasLargeNumber = (text) => text.match(/\d[\d.]*(e[-+]?\d+)?/gi)?.some((number) => Number(number) > 1e12);

function compileUnlessEmpty(schema, options) {
  try {
    return compileSchema(schema, options);
  } catch (error) {
    if (error.code !== 'unsatisfiable-schema') throw error;
  }
}

test('random walks meet no dead end, and what they finish is valid when the report is empty', {
  timeout: TIMEOUT,
}, () => {
  let checked = 0;
  const walks = fc.property(
    jsonSchema,
    fc.nat(),
    fc.constantFrom('allow', 'forbid'),
    (schema, seed, undeclaredKeys) => {
      const compiled = compileUnlessEmpty(schema, { undeclaredKeys });
      fc.pre(compiled !== undefined);
      const isValid = oracle(schema);
      for (let walk = 0; walk < 6; walk++) {
        const vocabulary = seed % 2 ? splitAtWords : joinedToWords;
        const { text, finished } = randomWalk(compiled.automaton, seed + walk, {
          vocabulary,
          compare: walk === 0,
          maxTokens: walk === 0 ? 40 : 300,
        });
        if (!finished) continue;
        const value = JSON.parse(text);
        if (compiled.report.length > 0) continue;
        // A long multiple may be rounded off its step as a double, and Ajv's division goes wrong sooner than that.
        if (hasLargeNumber(text) && JSON.stringify(schema).includes('multipleOf')) continue;
        expect(isValid(value), text).toBe(true);
        expect(compiled.validate(value), text).toEqual([]);
        checked++;
      }
    },
  );
  fc.assert(walks, runs(400));
  expect(checked).toBeGreaterThan(1000);
});

test('the validator agrees with Ajv, and the mask can write every valid value', { timeout: TIMEOUT }, () => {
  let validCount = 0;
  const values = fc.property(
    jsonSchema,
    fc.array(jsonValue, { minLength: 30, maxLength: 30 }),
    (schema, candidates) => {
      const compiled = compileUnlessEmpty(schema);
      const isValid = oracle(schema);
      for (const value of candidates) {
        const text = JSON.stringify(value);
        const valid = isValid(value);
        expect(compiled?.validate(value).length === 0, `validator on ${text}`).toBe(valid);
        if (compiled && (valid || compiled.report.length === 0))
          expect(acceptsText(compiled.automaton, text), `mask on ${text}`).toBe(valid);
        if (valid) validCount++;
      }
    },
  );
  fc.assert(values, runs(400));
  expect(validCount).toBeGreaterThan(1000);
});
