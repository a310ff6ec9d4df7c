import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tokenizer } from './tokenizer.js';

const CONTROL = { '<s>': 1000, '<|end|>': 1001 };
const USER_DEFINED = { '<t>': 1002, '>x<': 1003 };
const MARKERS = new Map(Object.entries({ ...CONTROL, ...USER_DEFINED }));
const SPELLINGS = new Map([...MARKERS].map(([text, id]) => [id, text]));
const PREFIX = 999;

/** Like llama.cpp with a vocabulary of single characters: it splits at markers, and may put a space before each rest. */
function tokenizerFor(spacePrefix) {
  const native = (text, parseControl) =>
    text
      .split(parseControl ? /(<\|end\|>|<s>|<t>|>x<)/ : /(<t>|>x<)/)
      .flatMap((piece, index) =>
        index % 2 ? MARKERS.get(piece) : [...(spacePrefix && piece ? [PREFIX] : []), ...Buffer.from(piece)],
      );
  return { native, tokenizer: new Tokenizer(native, MARKERS) };
}

const decode = (tokens) =>
  tokens.map((id) => (id === PREFIX ? '' : (SPELLINGS.get(id) ?? String.fromCharCode(id)))).join('');
const textOf = (...units) => fc.array(fc.constantFrom(...units), { maxLength: 8 }).map((pieces) => pieces.join(''));
const hostile = textOf('<s>', '<|end|>', '<t>', '>x<', '<', '>', 's', 't', 'x', '|', 'end', ' ');

test.each([false, true])('users’ text never becomes a marker and reads back whole (space prefix: %s)', (prefix) => {
  const { tokenizer } = tokenizerFor(prefix);
  fc.assert(
    fc.property(hostile, hostile, (first, second) => {
      const parts = [
        { text: '<s>a<', literal: false },
        { text: first, literal: true },
        { text: second, literal: true },
        { text: '>b<|en', literal: false },
        { text: 'd|>', literal: false },
      ];
      const tokens = tokenizer.prompt(parts);
      expect(tokens.filter((id) => SPELLINGS.has(id))).toEqual([CONTROL['<s>'], CONTROL['<|end|>']]);
      expect(tokens.filter((id) => id === PREFIX)).toHaveLength(Number(prefix));
      expect(decode(tokens)).toBe(parts.map(({ text }) => text).join(''));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([false, true])('harmless text gets llama.cpp’s own tokens (space prefix: %s)', (prefix) => {
  const { tokenizer, native } = tokenizerFor(prefix);
  const part = fc.oneof(
    fc.record({ text: textOf('<s>', '<t>', 'a', ' '), literal: fc.constant(false) }),
    fc.record({ text: textOf('<q>', 'a', ' '), literal: fc.constant(true) }),
  );
  fc.assert(
    fc.property(fc.array(part, { size: 'max', maxLength: 800 }), (parts) => {
      expect(tokenizer.prompt(parts)).toEqual(native(parts.map(({ text }) => text).join(''), true));
    }),
    { seed: 1 },
  );
});
