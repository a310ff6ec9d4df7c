import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilePlan } from '../../plan/plan.js';
import { call, scripted } from '../../run/testing/harness.js';
import { InputWriter } from './input-writer.js';

const { template } = scripted([]).model;
const plan = compilePlan({ template, tools: { f: { input: { type: 'object' } } } });
const turn = plan.createTurn({ messages: [{ role: 'user', content: '?' }] });

const text = fc.string({ unit: fc.constantFrom('a', '1', '"', '\\', '}', ']', '\n', '🧭'), maxLength: 4 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    text,
    fc.integer(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(text, tie('value'), { maxKeys: 2 }),
  ),
}));
/** Entries, since an object would put the keys that are numbers first. */
const entries = fc.uniqueArray(fc.tuple(text, value), { selector: ([key]) => key, maxLength: 3 });

/** Gives the writer each snapshot of a call that arrives one character at a time, and returns what it sent. */
function stream(writer, written) {
  const json = `{${written.map((entry) => entry.map((each) => JSON.stringify(each)).join(':'))}}`;
  const reader = turn.createReader();
  const output = call('f').replace('{}', () => json.replaceAll('🧭', '\\ud83e\\udded'));
  return [...output]
    .flatMap((each) => reader.feed(each))
    .map(({ input }) => writer.add(input))
    .join('');
}

test('the pieces join into the input, and into no JSON before the last one', () => {
  const check = (written) => {
    const writer = new InputWriter();
    const sent = stream(writer, written);
    const rest = writer.end(Object.fromEntries(written));
    expect(() => JSON.parse(sent)).toThrow();
    expect(JSON.parse(sent + rest)).toEqual(Object.fromEntries(written));
    expect(rest).toMatch(/^["\]}]+$/);
  };
  fc.assert(fc.property(entries, check), { seed: 1, numRuns: 300 });
});

test("after a retry they join into the retry's input, unless that lacks a key", () => {
  const check = (first, values) => {
    const writer = new InputWriter();
    const sent = stream(writer, first);
    const retried = Object.fromEntries(first.map(([key], at) => [key, values[at]]));
    expect(JSON.parse(sent + writer.end(retried))).toEqual(retried);
    if (first.length > 0) expect(writer.end({})).toBeUndefined();
  };
  fc.assert(fc.property(entries, fc.tuple(value, value, value), check), { seed: 1, numRuns: 300 });
});
