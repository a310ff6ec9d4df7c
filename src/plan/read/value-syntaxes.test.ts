import { describe, expect, test } from 'vitest';
import { acceptsText } from '../../mask/testing/walk.js';
import { callsOf, object, read, STRING, turnOf } from '../testing/turns.js';

const INTEGER = { type: 'integer' };

describe('raw values', () => {
  const xml = (pairs) => {
    const parameters = Object.entries(pairs).map(([key, text]) => `<parameter=${key}>\n${text}\n</parameter>\n`);
    return `<tool_call>\n<function=f>\n${parameters.join('')}</function>\n</tool_call>`;
  };

  test.each([
    [STRING, '2', '2'],
    [STRING, '\n  two lines\n\n', '\n  two lines\n\n'],
    [STRING, '"quoted"', '"quoted"'],
    [STRING, '', ''],
    [INTEGER, '2', 2],
    [{ type: 'boolean' }, 'True', true],
    [{ type: 'boolean' }, 'false', false],
    [{ type: ['string', 'null'] }, 'None', null],
    [{ type: ['string', 'integer'], maximum: 3 }, '2', 2],
    [{ type: ['string', 'integer'], maximum: 3 }, '7', '7'],
    [{ enum: ['1', 2] }, '1', '1'],
    [{ enum: ['None', 'Mild', null] }, 'None', 'None'],
    [{ enum: ['None', 'Mild', null] }, 'null', null],
    [{ anyOf: [{ enum: ['True', '1.10'] }, { type: ['boolean', 'number'] }] }, 'True', 'True'],
    [{ anyOf: [{ enum: ['True', '1.10'] }, { type: ['boolean', 'number'] }] }, '1.10', '1.10'],
    [{ enum: ['a', 'a\n</parameter>b'] }, 'a\n</parameter>b', 'a\n</parameter>b'],
    [STRING, 'end it with </parameter>, as in a</parameter>', 'end it with </parameter>, as in a</parameter>'],
    [{ type: 'array', items: STRING }, '["a", "b"]', ['a', 'b']],
    [{}, '{"a": [null]}', { a: [null] }],
    [{}, '{not JSON', '{not JSON'],
  ])('under %j, %j is %j', (schema, text, value) => {
    const turn = turnOf('qwen-xml', { f: object({ v: schema }) });
    expect(acceptsText(turn.automaton, xml({ v: text }))).toBe(true);
    expect(callsOf(read(turn, xml({ v: text }).split('')))).toEqual([['f', { v: value }]]);
  });

  test('in a union, the branch decides the type', () => {
    const anyOf = [object({ v: STRING, kind: { const: 'name' } }), object({ v: INTEGER, kind: { const: 'count' } })];
    const turn = turnOf('qwen-xml', { f: { anyOf } });
    const values = ['name', 'count'].map((kind) => read(turn, xml({ v: '2', kind })).calls[0].input.v);
    expect(values).toEqual(['2', 2]);
  });

  test('CRLF inside a value is kept, unless the whole call is in CRLF', () => {
    const turn = turnOf('qwen-xml', { f: object({ v: STRING }) });
    expect(read(turn, xml({ v: 'a\r\nb\r' })).calls[0].input.v).toBe('a\r\nb\r');
    expect(read(turn, xml({ v: 'a\nb' }).replaceAll('\n', '\r\n').split('')).calls[0].input.v).toBe('a\nb');
  });

  test('a wrong value and a repeated key are put down to their key', () => {
    const turn = turnOf('qwen-xml', { f: object({ v: INTEGER }) });
    const repeated = xml({ v: '1', w: '2' }).replace('=w', '=v');
    for (const text of [xml({ v: 'two' }), xml({ v: '9007199254740993' }), repeated]) {
      expect(read(turn, text).error).toMatchObject({ code: 'invalid-input', tool: 'f', pointer: '/v' });
    }
  });

  test('an empty string needs no line of its own, and a value needs no newline before the next tag', () => {
    const turn = turnOf('qwen-xml', { f: object({ v: STRING }) });
    const empty = xml({ v: '' }).replace('\n\n', '\n');
    expect(acceptsText(turn.automaton, empty)).toBe(true);
    expect(callsOf(read(turn, empty.split('')))).toEqual([['f', { v: '' }]]);
    expect(callsOf(read(turn, xml({ v: 'a' }).replace('a\n', 'a').split('')))).toEqual([['f', { v: 'a' }]]);
  });
});

describe('Python literals', () => {
  const turn = turnOf('lfm2', { 'a.f': object({ v: {} }) });

  test.each([
    [String.raw`'it\'s "x"\n'`, 'it\'s "x"\n'],
    [String.raw`"\x41\u00e9\U0001F9ED\d"`, 'Aé🧭\\d'],
    ["')]<|tool_call_end|>'", ')]<|tool_call_end|>'],
    ['[True, false, None, null]', [true, false, null, null]],
    [`{'a': {"b": -1.5e2}}`, { a: { b: -150 } }],
  ])('%s', (text, value) => {
    const outcome = read(turn, `<|tool_call_start|>[ a.f( v = ${text} ) ]<|tool_call_end|>`.split(''));
    expect(callsOf(outcome)).toEqual([['a.f', { v: value }]]);
  });

  test.each([
    [STRING, String.raw`'\xa0\U0001f9ed'`, '\u00a0🧭'],
    [{ enum: ['say "hi"', 'say'] }, `'say "hi"'`, 'say "hi"'],
    [{ enum: ["it's é", 'it'] }, String.raw`"it\'s \xe9"`, "it's é"],
  ])('under %j the mask admits %s', (schema, text, value) => {
    const masked = turnOf('lfm2', { f: object({ v: schema }) });
    const call = `<|tool_call_start|>[f(v=${text})]<|tool_call_end|>`;
    expect(acceptsText(masked.automaton, call)).toBe(true);
    expect(callsOf(read(masked, call))).toEqual([['f', { v: value }]]);
  });

  test('a key that cannot be a keyword argument is refused by name', () => {
    expect(() => turnOf('lfm2', { f: object({ ' v': STRING }, []) })).toThrow(
      expect.objectContaining({ code: 'invalid-schema', tool: 'f', pointer: '/properties/ v' }),
    );
  });
});

test("Gemma's strings have no escapes, and its keys may be quoted", () => {
  const turn = turnOf('gemma-4', { f: object({ v: {} }) });
  const text = '<|tool_call>call:f{ v: {<|"|>a b<|"|>: <|"|>\\n"}<|"|>} }<tool_call|><|tool_response>';
  expect(callsOf(read(turn, text.split('')))).toEqual([['f', { v: { 'a b': '\\n"}' } }]]);
});
