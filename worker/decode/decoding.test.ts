import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OPEN_AUTOMATON } from '../../src/automaton/compile/any-text.js';
import { compileSchema } from '../../src/automaton/compile-schema.js';
import { qwenVocabulary } from '../../src/mask/testing/vocabularies.js';
import { tokenBytes } from '../../src/mask/vocabulary/vocabulary.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import { Decoding } from './decoding.js';
import { cautionFor } from './meaning/caution.js';

const { vocabulary, encode } = qwenVocabulary();
const [END, START] = encode('<|im_end|><|im_start|>');
const markers = new Map([
  ['<|im_end|>', END],
  ['<|im_start|>', START],
]);
const lexicon = { vocabulary, markers, unused: new Set(), end: [...vocabulary.end], bos: undefined };
const tokenizer = new Tokenizer(encode, markers);
const textOf = (tokens) => Buffer.concat(tokens.map((token) => tokenBytes(vocabulary, token))).toString();

function start(schema, options = {}) {
  const automaton = schema ? compileSchema(schema, { undeclaredKeys: 'forbid' }).automaton : OPEN_AUTOMATON;
  return new Decoding(lexicon, tokenizer, { automaton, stop: [], maxTokens: 500, caution: cautionFor({}), ...options });
}

/** Plays a model that wants these tokens, and goes on from wherever forcing leaves it. */
function play(decoding, wanted) {
  const steps = [];
  do {
    if (decoding.due !== undefined) decoding.accept(decoding.due, 'forced');
    else if (!decoding.finish) decoding.accept(wanted[decoding.tokens.length] ?? END, 'free');
    steps.push(decoding.takeUpdate());
  } while (!decoding.finish);
  const tokens = steps.flatMap((step) => step.tokens);
  const forced = tokens.filter(({ kind }) => kind === 'forced').map(({ text }) => text);
  return { steps, forced, text: steps.map(({ text }) => text).join(''), finish: decoding.finish };
}

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

describe('forcing', () => {
  test('never takes a model off its own tokenisation', () => {
    const value = fc.constantFrom(
      '',
      'Zagreb',
      '$5',
      '/tmp',
      ' x',
      '"',
      '🧭 é',
      -12,
      0.5,
      null,
      [],
      [1],
      {},
      { a: 'b' },
    );
    const key = fc.constantFrom('city', '_id', 'max_results', 'größe', '$ref', '🧭', 'a b');
    fc.assert(
      fc.property(key, value, fc.boolean(), (key, value, isConstant) => {
        const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
        const decoding = start(object({ [key]: isConstant ? { const: value } : { type } }));
        const text = `{${JSON.stringify(key)}: ${JSON.stringify(value).replace('":', '": ')}}`;
        expect(play(decoding, encode(text))).toMatchObject({ text, finish: 'end' });
        expect(decoding.tokens.slice(0, -1)).toEqual(encode(text));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test('leaves closing brackets to the model if a further item would split them otherwise', () => {
    const inObject = ([schema, text]) => [object({ a: schema }), `{"a": ${text}}`];
    const inList = ([schema, text]) => [{ type: 'array', items: schema, minItems: 1, maxItems: 1 }, `[${text}]`];
    const nestings = fc.array(fc.constantFrom(inObject, inList), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(nestings, fc.integer({ min: 1, max: 2 }), (nesting, count) => {
        const [items, item] = nesting.reduce((inner, wrap) => wrap(inner), [{ type: 'boolean' }, 'true']);
        const decoding = start({ type: 'array', items });
        const wanted = encode(`[${new Array(count).fill(item).join(', ')}]`);
        play(decoding, wanted);
        expect(decoding.tokens.slice(0, -1)).toEqual(wanted);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('stops before a last token that could merge with what follows', () => {
    const decoding = start(object({ home_town: { type: 'string' } }));
    expect(textOf(decoding.tokens)).toBe('{"home_town":');
  });

  test('holds a listed value back until it is whole, and then ends the turn', () => {
    const { steps, forced } = play(start({ enum: ['sunny all day', 'rain'] }), encode('"sunny all day"'));
    expect(forced.slice(-4)).toEqual([' all', ' day', '"', '']);
    expect(steps.map(({ text }) => text).filter(Boolean)).toEqual(['"sunny all day"']);
  });

  test('keeps to the token limit', () => {
    expect(play(start({ const: 'one two three four' }, { maxTokens: 3 }), [])).toMatchObject({
      finish: 'length',
      text: '"one two',
    });
  });

  test('leaves a constant that spells a marker to the model, as text', () => {
    const wanted = [...encode('"a '), ...encode('<|'), ...encode('im_end|>"')];
    expect(play(start({ const: 'a <|im_end|>' }), wanted)).toMatchObject({ text: '"a <|im_end|>"', finish: 'end' });
  });
});

describe('text', () => {
  test('comes in whole characters, with control tokens spelled and the end token left out', () => {
    const { steps, text, forced } = play(start(), encode('\uFEFFa 🧭<|im_start|>b'));
    expect(text).toBe('\uFEFFa 🧭<|im_start|>b');
    expect(steps.every((step) => step.text.isWellFormed())).toBe(true);
    expect(forced).toEqual([]);
  });

  test('ends at a stop marker, as a token or in pieces, and keeps what only looked like one', () => {
    const stop = ['<|im_start|>', '<|stop|>'];
    expect(play(start(undefined, { stop }), encode('a<|im_start|>b')).text).toBe('a');
    expect(play(start(undefined, { stop }), encode('a <|stop|>b')).text).toBe('a ');
    expect(play(start(undefined, { stop }), encode('a <|sto b <|')).text).toBe('a <|sto b <|');
  });

  test('goes on past a stop marker’s spelling where the turn cannot end', () => {
    const stop = ['<|im_start|>', '<|stop|>'];
    const decoding = start({ type: 'string' }, { stop });
    expect(decoding.allows(START)).toBe(false);
    expect(play(decoding, encode('"a <|stop|> b"')).text).toBe('"a <|stop|> b"');
  });

  test('keeps a stop marker’s spelling that ends in the token that closes the value', () => {
    const tokens = [...encode('"a <|stop|'), ...encode('>"')];
    expect(textOf(tokens.slice(-1))).toBe('>"');
    expect(play(start({ type: 'string' }, { stop: ['<|stop|>'] }), tokens).text).toBe('"a <|stop|>"');
  });

  test('keeps a stop marker’s spelling in a value whose end is forced', () => {
    const text = '{"tag": "a <|stop|> b"}';
    const decoding = start(object({ tag: { const: 'a <|stop|> b' } }), { stop: ['<|stop|>'] });
    expect(play(decoding, encode(text))).toMatchObject({ text, finish: 'end' });
  });

  test('may end with a stop token wherever it may end', () => {
    const decoding = start({ type: 'integer' }, { stop: ['<|im_start|>'] });
    decoding.accept(encode('7')[0], 'free');
    expect((decoding.mask()[START >>> 5] >>> (START & 31)) & 1).toBe(1);
    decoding.accept(START, 'free');
    expect([decoding.takeUpdate().text, decoding.finish]).toEqual(['7', 'end']);
  });
});

test('a banned token that the sampler picks all the same is an error', () => {
  expect(() => start({ type: 'integer' }).accept(encode('x')[0], 'free')).toThrow(/banned/);
});

test('a rewrite counts as a correction from the first token that it changes', () => {
  const decoding = start({ enum: ['red wine', 'red meat'] });
  for (const token of encode('"red').slice(decoding.tokens.length)) decoding.accept(token, 'free');
  decoding.rewrite(decoding.finalCount, encode('"red meat"').slice(decoding.finalCount), 1);
  const corrected = decoding.takeUpdate().tokens.filter(({ kind }) => kind === 'corrected');
  expect(corrected.map(({ text }) => text)).toEqual([' meat']);
});
