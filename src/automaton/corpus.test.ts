import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { ToolmaskError } from '../errors.js';
import { acceptsText, seededRandom } from '../mask/testing/walk.js';
import { compileSchema } from './compile-schema.js';

const folder = corpusPath('schemas');

/** The value's JSON, with the keys of each object in a random order. */
function shuffled(value, random) {
  if (Array.isArray(value)) return `[${value.map((item) => shuffled(item, random))}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, member]) => [
    random(),
    `${JSON.stringify(key)}:${shuffled(member, random)}`,
  ]);
  return `{${members.sort((a, b) => a[0] - b[0]).map(([, text]) => text)}}`;
}

function tryCompile(schema) {
  try {
    return compileSchema(schema);
  } catch (error) {
    if (error instanceof ToolmaskError) return error;
    throw error;
  }
}

const isExact = ({ report }) => report.every(({ unchecked }) => unchecked);

const brief = ({ keyword, pointer }) => `${keyword} at "${pointer}"`;

/** Why the mask or the validator refuses a valid instance, if one does. */
function refusal({ automaton, validate }, data, random) {
  const [violation] = validate(data);
  if (violation) return `the validator refuses ${brief(violation)}`;
  const spellings = [JSON.stringify(data), shuffled(data, random), JSON.stringify(data, null, 2)];
  return spellings.every((text) => acceptsText(automaton, text)) ? undefined : 'the mask refuses it';
}

describe('outside schemas', () => {
  test('real schemas pass, but for the listed ones', async ({ skip }) => {
    skip(!folder, NO_CORPUS);
    const random = seededRandom(1);
    const cases = readFileSync(`${folder}/schemas.jsonl`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const failures = { both: [], mask: [] };
    const silent = [];
    for (const { name, schema, tests } of cases) {
      const compiled = tryCompile(schema);
      if (compiled instanceof Error) {
        failures.both.push(`${name}: ${compiled.code} at "${compiled.pointer}"`);
        continue;
      }
      const refused = tests
        .filter(({ valid }) => valid)
        .map(({ data }) => refusal(compiled, data, random))
        .find(Boolean);
      const leaks = tests.filter(({ valid, data }) => !valid && acceptsText(compiled.automaton, JSON.stringify(data)));
      const caught = leaks.map(({ data }) => compiled.validate(data)[0]);
      if (leaks.length > 0 && isExact(compiled)) silent.push(name);
      if (refused) failures.both.push(`${name}: a valid instance fails: ${refused}`);
      else if (caught.includes(undefined)) failures.both.push(`${name}: an invalid instance passes`);
      else if (leaks.length > 0)
        failures.mask.push(`${name}: ${[...new Set(caught.map(({ keyword }) => keyword))]} is left to the validator`);
    }
    const passing = (failed) => `${cases.length - failed} of ${cases.length}`;
    const lines = [
      `Passing with the mask alone: ${passing(failures.both.length + failures.mask.length)}`,
      `Passing with the validator: ${passing(failures.both.length)}`,
      '\nFailing with the validator too:',
      ...failures.both.sort(),
      '\nFailing with the mask alone:',
      ...failures.mask.sort(),
    ];
    await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('testing/real-schemas.txt');
    expect(silent).toEqual([]);
    expect(1 - (failures.both.length + failures.mask.length) / cases.length).toBeGreaterThanOrEqual(0.97);
    expect(1 - failures.both.length / cases.length).toBeGreaterThanOrEqual(0.995);
  });

  test('the JSON Schema test suite has no invalid instance accepted, and its refused valid ones are listed', async ({
    skip,
  }) => {
    skip(!folder, NO_CORPUS);
    const random = seededRandom(1);
    const suite = `${folder}/json-schema-test-suite/draft2020-12`;
    const files = readdirSync(suite, { recursive: true })
      .filter((file) => file.endsWith('.json') && file !== 'refRemote.json')
      .sort();
    const refused = [];
    const accepted = [];
    for (const file of files) {
      for (const [group, { schema, tests }] of JSON.parse(readFileSync(`${suite}/${file}`, 'utf8')).entries()) {
        const compiled = tryCompile(schema);
        for (const [index, { valid, data }] of tests.entries()) {
          const name = `${file} ${group}.${index}`;
          const cause = valid && (compiled instanceof Error ? compiled.message : refusal(compiled, data, random));
          if (cause) refused.push(`${name}: ${cause}`);
          if (valid || compiled instanceof Error) continue;
          const passesValidator = compiled.validate(data).length === 0;
          const passesMask = acceptsText(compiled.automaton, JSON.stringify(data));
          if (passesValidator || (passesMask && isExact(compiled))) accepted.push(name);
        }
      }
    }
    const lines = [
      'Valid instances that are refused (file, group.test):',
      ...refused,
      '\nInvalid instances of optional tests that are accepted:',
      ...accepted,
    ];
    await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('testing/test-suite.txt');
    expect(accepted.filter((name) => !name.startsWith('optional/'))).toEqual([]);
  });
});
