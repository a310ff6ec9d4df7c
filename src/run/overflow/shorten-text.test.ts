import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortenText } from './shorten-text.js';

const rows = Array.from({ length: 500 }, (_, id) => ({ id, title: `Row ${id}` }));
const noteFor = (shown, total, unit) => `[Too long to show: ${total - shown} of ${total} ${unit} are left out]`;

test.each([0, 2])('a list keeps whole items, and the fields around it (indent %i)', (indent) => {
  const short = JSON.parse(shortenText(JSON.stringify({ query: 'a', rows, next: 'page 2' }, null, indent), 1000));
  const shown = short.rows.length - 1;
  expect(shown).toBeGreaterThan(30);
  expect(short).toEqual({ query: 'a', rows: [...rows.slice(0, shown), noteFor(shown, 500, 'items')], next: 'page 2' });
});

test('an object of many entries keeps whole ones', () => {
  const byId = Object.fromEntries(rows.map((row) => [`r${row.id}`, row]));
  const { '...': note, ...shown } = JSON.parse(shortenText(JSON.stringify(byId), 600));
  expect(byId).toMatchObject(shown);
  expect(note).toBe(noteFor(Object.keys(shown).length, 500, 'fields'));
});

test('a first item that is too long alone is shortened, and says so', () => {
  const [first, note] = JSON.parse(shortenText(JSON.stringify([{ body: 'word '.repeat(999), id: 7 }, {}]), 500));
  expect(first).toEqual({ body: expect.stringMatching(/^(word )+\[Too long.* of 4995 characters/), id: 7 });
  expect(note).toBe(noteFor(1, 2, 'items'));
});

test('numbers keep their digits', () => {
  expect(shortenText(`[${Array(99).fill('1790123456789012345, 1.50')}]`, 200)).toMatch(/^\[1790123456789012345,1\.50,/);
});

test('text keeps whole lines, and data behind a heading keeps whole items', () => {
  const lines = rows.map(({ id, title }) => `${id},${title}`);
  const short = shortenText(lines.join('\n'), 400).split('\n');
  expect(short).toEqual([...lines.slice(0, short.length - 1), noteFor(short.length - 1, 500, 'lines')]);
  const [heading, data] = shortenText(`Found 500.\n${JSON.stringify(rows)}`, 400).split('\n');
  expect([heading, JSON.parse(data)[3]]).toEqual(['Found 500.', rows[3]]);
});

test('JSON of any depth is shortened', () => {
  expect(JSON.parse(shortenText(`${'['.repeat(2000)}${']'.repeat(2000)}`, 1500)).flat(99)).toHaveLength(1);
});

test('any result comes near its length, stays well formed, and says that something is missing', () => {
  const text = fc.string({
    unit: fc.constantFrom('word', ' ', '\n', '"', '\\', '🧭', '[', ','),
    maxLength: 400,
    size: 'max',
  });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.array(tie('value')),
      fc.dictionary(fc.string(), tie('value')),
    ),
  }));
  const check = (output, length) => {
    const whole = typeof output === 'string' ? output : JSON.stringify(output);
    const short = shortenText(whole, length);
    expect(short.length).toBeLessThan(1.5 * length + 100);
    expect(short.isWellFormed()).toBe(true);
    if (short.trim() !== whole.trim()) expect(short).toContain('left out]');
    if (typeof output !== 'string') JSON.parse(short);
  };
  fc.assert(fc.property(value, fc.nat(1500), check), { seed: 1, numRuns: 300 });
});
