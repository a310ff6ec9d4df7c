import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../limits.js';
import { callsOf, object, read, STRING, streamed, turnOf } from '../testing/turns.js';

const SCHEMAS = {
  tide: object({ port: STRING }),
  moon: undefined,
  save: object(
    {
      title: STRING,
      items: { type: 'array', items: STRING },
      n: { type: 'number' },
      size: { enum: ['small'] },
      any: {},
    },
    [],
  ),
};
const hermes = turnOf('hermes', SCHEMAS);
const tagged = (json) => `<tool_call>${json}</tool_call>`;
const call = (name, input) => tagged(`{"name":"${name}","arguments":${input}}`);
const deltas = ({ events }) => events.filter(({ type }) => type === 'call-delta');

describe('text', () => {
  test('a marker split across chunks does not leak', () => {
    const chunks = ['<thi', 'nk>hm</th', 'ink>One sec.<to', 'ol_call>{"name":"moon","arguments":{}}</tool_', 'call>'];
    const outcome = read(hermes, chunks);
    expect(outcome).toMatchObject({ reasoning: 'hm', text: 'One sec.', calls: [{ name: 'moon', arguments: '{}' }] });
    expect([streamed(outcome, 'reasoning'), streamed(outcome)]).toEqual(['hm', 'One sec.']);
  });

  test('a tail that only looked like a marker is flushed at the end', () => {
    const outcome = read(hermes, ['Note 2 <', ' 3 and <tool']);
    expect([outcome.type, outcome.text, streamed(outcome)]).toEqual([
      'answer',
      ...Array(2).fill('Note 2 < 3 and <tool'),
    ]);
  });

  test('text is sent as soon as it cannot be a marker', () => {
    const reader = hermes.createReader();
    expect(reader.feed('Hi <')).toEqual([{ type: 'text', text: 'Hi' }]);
    expect(reader.feed('3')).toEqual([{ type: 'text', text: ' <3' }]);
  });

  test('whitespace is kept, but for the frame of a marker', () => {
    expect(read(hermes, '  a\n\n b\n').text).toBe('  a\n\n b\n');
    const framed = read(hermes, `<think>\nhm\n</think>\n\nLooking.\n${call('moon', '{}')}\n`.split(''));
    expect(framed).toMatchObject({ reasoning: 'hm', text: 'Looking.' });
  });

  test('no delta holds half a character', () => {
    const { events } = read(hermes, `café 🧭${call('save', '{"title":"🧭\\ud83e\\udded"}')}`.split(''));
    const texts = events.map((event) => event.text ?? event.input.title ?? '');
    expect(texts.filter((text) => !text.isWellFormed())).toEqual([]);
    expect(texts.at(-1)).toBe('🧭🧭');
  });

  test('an answer that is cut off keeps its text', () => {
    expect(read(hermes, 'It is high', { truncated: true })).toMatchObject({ type: 'answer', text: 'It is high' });
  });

  test('with no tools, a call is only text, and reasoning is still read', () => {
    const outcome = read(turnOf('hermes', {}), `<think>hm</think>${call('moon', '{}')}`);
    expect(outcome).toMatchObject({ type: 'answer', reasoning: 'hm', text: call('moon', '{}') });
  });

  test("Llama's JSON answers are text unless they start like a call", () => {
    const llama = turnOf('llama-3', SCHEMAS);
    for (const text of ['{"port": "North"}', 'Like so: {"name": "tide"}', '{"names": []}']) {
      expect(read(llama, text.split(''))).toMatchObject({ type: 'answer', text });
    }
  });

  test('a stop marker ends the turn', () => {
    expect(read(turnOf('glm 4.7', SCHEMAS), 'Done.<|user|>And?')).toMatchObject({ type: 'answer', text: 'Done.' });
  });

  test("Granite's response tags are not text", () => {
    const outcome = read(turnOf('granite', {}), '<think>hm</think><response>Yes.</response>'.split(''));
    expect(outcome).toMatchObject({ reasoning: 'hm', text: 'Yes.' });
  });
});

describe('calls', () => {
  test('parallel calls in one chunk stay apart, each with an id that every template takes', () => {
    const outcome = read(hermes, `${call('tide', '{"port":"North"}')}\n${call('tide', '{"port":"South"}')}`);
    expect(outcome.calls.map(({ input }) => input.port)).toEqual(['North', 'South']);
    const ids = outcome.calls.map(({ id }) => id);
    expect(ids.join(' ')).toMatch(/^[a-zA-Z0-9]{9} [a-zA-Z0-9]{9}$/);
    expect(ids[0]).not.toBe(ids[1]);
    expect(deltas(outcome).map(({ id }) => id)).toEqual(ids);
  });

  test.each([
    '{ "arguments" : { "port" : "North" } ,\r\n\t"name" : "tide" }',
    '{"name":"tide","parameters":{"port":"North"},"type":"function","id":"x"}',
    '{"name":"tide","arguments":"{\\"port\\":\\"North\\"}"}',
    '{"name":"t\\u0069de","arguments":{"p\\u006frt":"North"}}',
  ])('reads %s', (json) => {
    expect(callsOf(read(hermes, tagged(json).split('')))).toEqual([['tide', { port: 'North' }]]);
  });

  test('a closing tag inside a string does not end the call', () => {
    expect(read(hermes, call('tide', '{"port":"</tool_call>"}')).calls[0].input.port).toBe('</tool_call>');
  });

  test.each([
    [call('tide', '{"port":"a","port":"b"}'), 'invalid-input', '/port'],
    [call('save', '{"any":{"a/b":[9007199254740993]}}'), 'invalid-input', '/any/a~1b/0'],
    [call('save', '{"n":1e999}'), 'invalid-input', '/n'],
    [call('tide', '{"port":7}'), 'invalid-input', '/port'],
    [call('moon', '{"sides":6}'), 'invalid-input'],
    [call('moon', '[]'), 'invalid-input'],
    [call('moon', 'null'), 'invalid-input'],
    [call('save', '{"n":01}'), 'malformed-output'],
    [call('save', '{"n":1,}'), 'malformed-output'],
    [call('save', '{"title":"a\nb"}'), 'malformed-output'],
    [call('save', '{"title":"\\x41"}'), 'malformed-output'],
    [tagged('{"name":"moon","name":"tide"}'), 'malformed-output'],
    [tagged('{"name":"save","title":"Camp"}'), 'malformed-output'],
    [tagged('{"arguments":{}}'), 'malformed-output'],
    [tagged('moon'), 'malformed-output'],
    ['<tool_call>{"name":"moon","arguments":{}}', 'malformed-output'],
    [call('constructor', '{}'), 'unknown-tool'],
  ])('refuses %s, and the valid call before it', (text, code, pointer) => {
    const outcome = read(hermes, call('moon', '{}') + text);
    expect(outcome.error).toMatchObject({ code, ...(pointer && { pointer }) });
    expect(outcome.calls).toBeUndefined();
  });

  test('__proto__ is an ordinary key', () => {
    const outcome = read(hermes, call('save', '{"any":{"__proto__":{"admin":true}}}').split(''));
    expect(outcome.calls[0].arguments).toBe('{"any":{"__proto__":{"admin":true}}}');
    for (const { input } of [...outcome.calls, ...deltas(outcome)]) expect(input.any?.admin).toBeUndefined();
    expect(read(hermes, call('tide', '{"port":"a","__proto__":{}}')).error.code).toBe('invalid-input');
  });

  test('nesting is limited', () => {
    const nested = (depth) => read(hermes, call('save', `{"any":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`));
    expect(nested(LIMITS.valueDepth).type).toBe('calls');
    expect(nested(LIMITS.valueDepth + 1).error).toMatchObject({ code: 'limit-exceeded', tool: 'save' });
    expect(nested(100_000).error.code).toBe('limit-exceeded');
  });
});

describe('call-delta', () => {
  test('strings grow, numbers and enums come whole, and earlier inputs stay as they were', () => {
    const outcome = read(hermes, call('save', '{"items":["ab"],"n":125,"size":"small"}').split(''));
    expect([...new Set(deltas(outcome).map(({ input }) => JSON.stringify(input)))]).toEqual([
      '{}',
      '{"items":[]}',
      '{"items":["a"]}',
      '{"items":["ab"]}',
      '{"items":["ab"],"n":125}',
      '{"items":["ab"],"n":125,"size":"small"}',
    ]);
  });

  test('raw strings grow too, without their closing tag', () => {
    const text = '<tool_call><function=tide><parameter=port>\na\nb\n</parameter></function></tool_call>';
    const ports = deltas(read(turnOf('qwen-xml', SCHEMAS), text.split(''))).map(({ input }) => input.port);
    expect([...new Set(ports)]).toEqual([undefined, 'a', 'a\nb']);
  });

  test('what the deltas copy is linear in the length of the output', () => {
    const copied = (count) => {
      const text = call('save', JSON.stringify({ items: Array(count).fill('x') }));
      return deltas(read(hermes, text.match(/.{1,4}/g))).reduce(
        (sum, { input }) => sum + (input.items?.length ?? 0),
        0,
      );
    };
    expect(copied(20_000) / copied(2000)).toBeLessThan(12);
  });
});

describe('the envelope', () => {
  const envelope = turnOf('envelope', SCHEMAS);

  test('streams its text, unescaped', () => {
    const outcome = read(envelope, '{ "text": " a\\n\\"b\\" "}'.split(''));
    expect([outcome.type, outcome.text, streamed(outcome)]).toEqual(['answer', ' a\n"b" ', ' a\n"b" ']);
  });

  test('takes a refusal only where refusals are on', () => {
    const text = '{"refusal": "No."}';
    expect(read(turnOf('hermes', SCHEMAS, { refusals: true }), text)).toMatchObject({ type: 'refusal', text: 'No.' });
    expect(read(envelope, text).error.code).toBe('malformed-output');
  });

  test('may be in a code fence', () => {
    expect(read(envelope, '```json\n{"text": "Hi"}\n```\n')).toMatchObject({ type: 'answer', text: 'Hi' });
  });

  test.each([
    'Hi',
    '',
    '{}',
    '{"tool_calls": []}',
    '{"text": "a", "tool_calls": [{"name": "moon"}]}',
    '{"text": "a"} b',
  ])('refuses %j', (text) => expect(read(envelope, text).error.code).toBe('malformed-output'));

  test('is invalid if cut off, but keeps its text', () => {
    const outcome = read(envelope, '{"text": "It is', { truncated: true });
    expect(outcome).toMatchObject({ error: { code: 'max-tokens' }, text: 'It is' });
    expect(read(envelope, '<think>Hm', { truncated: true }).error.code).toBe('max-tokens');
  });
});

describe('calls inside reasoning', () => {
  const CALL = '<tool_call>\n{"name": "f", "arguments": {"v": "a"}}\n</tool_call>';
  const outcomeOf = (text, options) =>
    read(turnOf('hermes', { f: object({ v: STRING }) }, options), [...`<think>${text}`]);

  test.each([`Let me see.\n${CALL}\n</think>\n`, `Let me see.\n${CALL}`, `Let me see.${CALL}</think>`])(
    'are the turn’s if nothing follows them: %j',
    (text) => {
      const outcome = outcomeOf(text);
      expect([callsOf(outcome), outcome.reasoning]).toEqual([[['f', { v: 'a' }]], 'Let me see.']);
      expect(outcome.events.at(-1)).toMatchObject({ type: 'call-delta', id: outcome.calls[0].id, input: { v: 'a' } });
    },
  );

  test('may be several, and may follow a mention of their marker', () => {
    expect(callsOf(outcomeOf(`I use <tool_call> tags.\n${CALL}\n${CALL}</think>`))).toHaveLength(2);
  });

  test('are only thoughts if an answer or another call follows, or none is allowed', () => {
    expect(callsOf(outcomeOf(`${CALL}</think>No need.`))).toBe('answer');
    expect(callsOf(outcomeOf(`${CALL}</think>${CALL.replace('"a"', '"b"')}`))).toEqual([['f', { v: 'b' }]]);
    expect(callsOf(outcomeOf(`${CALL}</think>`, { toolChoice: 'none' }))).toBe('answer');
  });

  test('are refused if the model reasoned on from them, or one is invalid', () => {
    expect(callsOf(outcomeOf(`${CALL} No, wait.</think>`))).toContain('only reasoning');
    expect(callsOf(outcomeOf(`${CALL.replace('"a"', '1')}\n${CALL}</think>`))).toContain('must be string');
  });

  test('do not run if the turn was cut off', () => {
    expect(
      read(turnOf('hermes', { f: object({ v: STRING }) }), `<think>${CALL}`, { truncated: true }).calls,
    ).toBeUndefined();
  });
});
