import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortenText } from './shorten-text.js';

const rows = Array.from({ length: 500 }, (_, id) => ({ id, title: `Row ${id}` }));
/** What is left of a list whose note stands at `at`. */
const endsOf = (list, short, at, unit) => [
  ...list.slice(0, at),
  noteFor(short.length - 1, list.length, unit),
  ...list.slice(at + 1 - short.length),
];
const noteFor = (shown, total, unit) => `[Too long to show: ${total - shown} of ${total} ${unit} are left out]`;

test.each([0, 2])('a list keeps whole items at both ends, and the fields around it (indent %i)', (indent) => {
  const short = JSON.parse(shortenText(JSON.stringify({ query: 'a', rows, next: 'page 2' }, null, indent), 1000));
  const at = short.rows.findIndex((row) => typeof row === 'string');
  expect(Math.min(at, short.rows.length - at)).toBeGreaterThan(14);
  expect(short).toEqual({ query: 'a', rows: endsOf(rows, short.rows, at, 'items'), next: 'page 2' });
});

test('an object of many entries keeps whole ones', () => {
  const byId = Object.fromEntries(rows.map((row) => [`r${row.id}`, row]));
  const { '...': note, ...shown } = JSON.parse(shortenText(JSON.stringify(byId), 600));
  expect(byId).toMatchObject(shown);
  expect(note).toBe(noteFor(Object.keys(shown).length, 500, 'fields'));
});

test('a first item that is too long alone is shortened, and says so', () => {
  const [first, last] = JSON.parse(shortenText(JSON.stringify([{ body: 'word '.repeat(999), id: 7 }, {}]), 500));
  expect(first).toEqual({ body: expect.stringMatching(/^(word )+\[Too long.* characters.*\]( word)+$/), id: 7 });
  expect(last).toEqual({});
});

test('numbers keep their digits', () => {
  expect(shortenText(`[${Array(99).fill('1790123456789012345, 1.50')}]`, 200)).toMatch(/^\[1790123456789012345,1\.50,/);
});

test('text keeps whole lines, and data behind a heading keeps whole items', () => {
  const lines = rows.map(({ id, title }) => `${id},${title}`);
  const short = shortenText(lines.join('\n'), 400).split('\n');
  const at = short.findIndex((line) => line.startsWith('['));
  expect(short).toEqual(endsOf(lines, short, at, 'lines'));
  const [heading, data] = shortenText(`Found 500.\n${JSON.stringify(rows)}`, 400).split('\n');
  expect([heading, JSON.parse(data)[3]]).toEqual(['Found 500.', rows[3]]);
});

const log = ['Started', ...Array(400).fill('ok'), 'BACKUP FAILED'];

test.each([
  ['lines', log.join('\n')],
  ['lines with blank ones after them', `${log.join('\r\n')}\r\n\r\n`],
  ['one line', log.join(' ')],
  ['one word', log.join('')],
  ['a long last line', `Log:\n${log.join(' ')}`],
  ['a list', JSON.stringify(log)],
  ['a string in JSON', JSON.stringify({ output: log.join('\n') })],
  ['fields', JSON.stringify({ ...log })],
])('the start and the end of %s both stay', (_, text) => {
  expect(shortenText(text, 600)).toMatch(/Started.*left out.*BACKUP FAILED/s);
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
