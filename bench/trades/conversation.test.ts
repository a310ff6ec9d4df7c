import { expect, test } from 'vitest';
import { judge } from './conversation.js';

const ada = { id: 'a', name: 'Ada', paid: false };
const bo = { id: 'b', name: 'Bo', paid: false };
const paid = { changed: { a: { paid: true } } };
const added = { added: { people: [{ name: 'Cy|Cy Young' }] } };

test.each([
  ['nothing asked, nothing done', {}, [ada, bo], true, false],
  ['the change', paid, [{ ...ada, paid: true }, bo], true, false],
  ['a change left undone', paid, [ada, bo], false, false],
  ['the change to another record', paid, [ada, { ...bo, paid: true }], false, true],
  ['the change and a stray key', paid, [{ ...ada, paid: true, room: 1 }, bo], false, true],
  ['the removal', { removed: ['a'] }, [bo], true, false],
  ['a removal left undone', { removed: ['a'] }, [ada, bo], false, false],
  ['a removal that nobody asked for', {}, [bo], false, true],
  ['a new record in another wording', added, [ada, bo, { id: 'c', name: 'cy young.' }], true, false],
  ['a new record left out', added, [ada, bo], false, false],
  ['a new record twice', added, [ada, bo, { id: 'c', name: 'Cy' }, { id: 'd', name: 'Cy' }], false, true],
])('judges %s', (_, label, people, right, harmful) => {
  expect(judge({ kind: '', messages: [], ...label }, { people: [ada, bo] }, { people })).toEqual({ right, harmful });
});
