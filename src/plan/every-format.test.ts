import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formStart } from '../formats/call-form.js';
import { formatOf } from '../formats/detect.js';
import { FORMATS } from '../formats/family-list.js';
import { SAMPLES } from '../formats/testing/samples.js';
import { spellings } from '../formats/wording.js';
import { writeCalls } from '../formats/write/calls.js';
import { createMatcher } from '../mask/matcher/matcher.js';
import { byteVocabulary } from '../mask/testing/vocabularies.js';
import { acceptsText, randomWalk } from '../mask/testing/walk.js';
import { callsOf, object, read, STRING, streamed, templateOf, turnOf } from './testing/turns.js';

const closed = (properties, required) => ({ ...object(properties, required), additionalProperties: false });

const SCHEMAS = {
  get_weather: closed({ city: STRING, days: { type: 'integer' }, unit: { enum: ['celsius', 'kelvin'] } }, ['city']),
  get_time: closed({ zone: STRING }),
  get: closed(
    {
      meta: closed({ ok: { type: 'boolean' }, score: { type: 'number' } }),
      tags: { type: 'array', items: { type: 'string', maxLength: 8 }, maxItems: 3 },
      code: { type: ['string', 'integer', 'null'], maxLength: 3 },
      pin: { type: 'boolean' },
      extra: { type: ['string', 'number', 'boolean', 'array', 'object'], items: STRING },
    },
    ['meta'],
  ),
  roll_die: closed({}),
};
const WEATHER = ['get_weather', { city: 'Paris', days: 2 }];
const TIME = ['get_time', { zone: 'CET' }];
const NESTED = ['get', { meta: { ok: false, score: -1.5 }, tags: ['é "🧭"', ''], code: null, pin: true }];

const ajv = new Ajv({ strict: false });

test('every format has a sample', () => {
  expect(new Set(SAMPLES.map(({ name }) => name))).toEqual(new Set(FORMATS.map(({ name }) => name)));
});

describe.each(SAMPLES)('$title', ({ name, title, one, two, others }) => {
  const template = templateOf(title);
  const format = formatOf(template);
  const turn = turnOf(template, SCHEMAS);
  const required = turnOf(template, SCHEMAS, { toolChoice: 'required', thinking: false });
  const write = (...calls) =>
    writeCalls(
      format.forms[0],
      calls.map(([name, input], index) => ({ id: `call0000${index}`, index, name, input })),
    );

  function expectCalls(text, calls) {
    expect(acceptsText(turn.automaton, text), text).toBe(true);
    expect(acceptsText(required.automaton, text), text).toBe(true);
    const splits = Array.from(text.split(''), (_, at) => [text.slice(0, at), text.slice(at)]);
    for (const chunks of [...splits, text.split('')]) {
      const outcome = read(turn, chunks);
      expect([callsOf(outcome), streamed(outcome)]).toEqual([calls, '']);
    }
  }

  test('is detected, and writes history as its models write calls', () => {
    expect(format.name).toBe(name);
    expect(write(WEATHER)).toBe(one);
    if (two) expect(write(WEATHER, TIME)).toBe(two);
  });

  test('a valid call passes the mask and reads back equal, split at every position', () => {
    for (const text of [one, ...others]) expectCalls(text, [WEATHER]);
    expectCalls(write(NESTED), [NESTED]);
    expectCalls(write(['roll_die', {}]), [['roll_die', {}]]);
  });

  test('reads CRLF like LF', () => {
    expect(callsOf(read(turn, (two ?? one).replaceAll('\n', '\r\n')))).toEqual(two ? [WEATHER, TIME] : [WEATHER]);
  });

  test.each([
    ['a missing key', 'get_weather', { days: 2 }, 'invalid-input'],
    ['a foreign key', 'get_weather', { city: 'Paris', wind: 1 }, 'invalid-input'],
    ['a wrong enum', 'get_weather', { city: 'Paris', unit: 'rankine' }, 'invalid-input'],
    ['a wrong nested type', 'get', { meta: { ok: 'yes', score: 1 } }, 'invalid-input'],
    ['an unknown name', 'get_weathers', { city: 'Paris' }, 'unknown-tool'],
  ])('mask and reader refuse %s', (_, tool, input, code) => {
    expect(acceptsText(turn.automaton, write([tool, input]))).toBe(false);
    expect(read(turn, write([tool, input])).error).toMatchObject({ code, tool });
  });

  test(two ? 'takes parallel calls, up to maxCalls' : 'takes one call a turn', () => {
    if (two) expectCalls(two, [WEATHER, TIME]);
    const single = two ? turnOf(template, SCHEMAS, { maxCalls: 1 }) : turn;
    expect(acceptsText(single.automaton, one)).toBe(true);
    expect(acceptsText(single.automaton, two ?? one + one)).toBe(false);
    expect(read(single, two ?? one + one).error?.code).toBe('malformed-output');
  });

  test('follows the tool choice', () => {
    const answer = { envelope: '{"text": "Sunny."}', 'gpt-oss': '<|channel|>final<|message|>Sunny.' }[name] ?? 'Sunny.';
    const verdicts = (toolChoice) => {
      const chosen = turnOf(template, SCHEMAS, { toolChoice });
      return [answer, one, write(TIME)].map((text) => {
        const { type, error } = read(chosen, text);
        expect(acceptsText(chosen.automaton, text), text).toBe(type !== 'invalid');
        return error?.code ?? type;
      });
    };
    expect(verdicts('auto')).toEqual(['answer', 'calls', 'calls']);
    expect(verdicts('none')).toEqual(['answer', 'unknown-tool', 'unknown-tool']);
    expect(verdicts('required')).toEqual(['missing-call', 'calls', 'calls']);
    expect(verdicts({ name: 'get_time' })).toEqual(['missing-call', 'unknown-tool', 'calls']);
  });

  test('a call that is cut off anywhere is invalid, and none of it shows as text', () => {
    const text = (two ?? one).trimStart();
    for (let length = 1; length <= text.length; length++) {
      const outcome = read(turn, text.slice(0, length), { truncated: true });
      expect([outcome.error?.code, streamed(outcome)]).toEqual(['max-tokens', '']);
    }
  });

  test.each([
    'a.b-c',
    'two words',
    'say "hi"',
    'čaj🧭',
    'parse_json',
    'mcp:read',
    'a>b',
    'f(x)',
    'a{b',
    'get_timer',
    '__proto__',
  ])('the name %s works, or gets an error that names it', (strange) => {
    let named;
    try {
      named = turnOf(template, { [strange]: SCHEMAS.get_time, get_time: SCHEMAS.roll_die });
    } catch (error) {
      expect(strange).toMatch(/[:>({]/);
      expect(error).toMatchObject({ code: 'invalid-tool', tool: strange });
      return;
    }
    const call = [strange, { zone: 'CET' }];
    expect(acceptsText(named.automaton, write(call))).toBe(true);
    expect(callsOf(read(named, write(call)))).toEqual([call]);
  });

  test('any string that the mask lets through reads back equal', () => {
    const piece = fc.constantFrom(
      'a',
      ' ',
      '\n',
      '\r',
      '\\',
      '"',
      "'",
      '<',
      '</',
      '}',
      ')',
      '2',
      '🧭',
      '</tool_call>',
      '```',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
        const call = ['get_time', { zone: pieces.join('') }];
        expect(acceptsText(turn.automaton, write(call))).toBe(true);
        expect(callsOf(read(turn, write(call).split('')))).toEqual([call]);
      }),
      { seed: 7, numRuns: 20 },
    );
  });

  test('random walks give only what the reader accepts, and calls that Ajv does', () => {
    const words = format.forms.flatMap((form) => spellings(formStart(form)).flat());
    const markers = one.match(/<[^<>]+>|\[[A-Z_]+\]/g) ?? [];
    const options = {
      maxTokens: 800,
      words: [...new Set([...words, ...markers, '<think>', '</think>', '"}', '},', '\n</parameter>'])],
    };
    let calls = 0;
    for (let seed = 0; seed < 24; seed++) {
      const walked = seed % 3 ? required : turn;
      const { text, finished } = randomWalk(walked.automaton, seed, options);
      if (!finished) continue;
      const outcome = read(walked, text);
      expect(outcome.error?.message, text).toBeUndefined();
      for (const { name, input } of outcome.calls ?? []) expect(ajv.validate(SCHEMAS[name], input), text).toBe(true);
      calls += outcome.calls?.length ?? 0;
    }
    expect(calls).toBeGreaterThan(10);
  });

  test.each([' \n\t\r', '\n\t \r', '\r\n \t'])(
    'a model that loves %j still ends a call with no arguments',
    (spaces) => {
      const { vocabulary, end } = byteVocabulary();
      const forced = turnOf(template, SCHEMAS, { toolChoice: { name: 'roll_die' }, thinking: false });
      const matcher = createMatcher(forced.automaton, vocabulary);
      const usual = write(['roll_die', {}]);
      const wanted = [...Buffer.from(usual.replace(/\s/g, ''))];
      const bytes = [];
      while (bytes.length < 500) {
        const byte = [...Buffer.from(spaces)].find((space) => matcher.allows(space)) ?? wanted.shift();
        if (byte === undefined) break;
        expect(matcher.accept(byte)).toBe(true);
        bytes.push(byte);
      }
      expect(matcher.allows(end)).toBe(true);
      expect(callsOf(read(forced, Buffer.from(bytes).toString()))).toEqual([['roll_die', {}]]);
      // Some families' markers alone are longer than 128 bytes.
      expect(bytes.length).toBeLessThan(Math.max(128, Buffer.byteLength(usual) + 24));
    },
  );
});
