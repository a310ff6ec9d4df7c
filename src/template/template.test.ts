import { describe, expect, test } from 'vitest';
import { parseAndProbe } from '../formats/probe/capabilities.js';
import { LIMITS } from '../limits.js';
import { createTemplate, renderParts } from './template.js';
import {
  assistant,
  calling,
  definition,
  IMAGE,
  joined,
  result,
  system,
  textParts,
  thrownBy,
  user,
} from './testing/conversations.js';

const parse = (source, options = {}) => createTemplate(parseAndProbe(source), options, {});
const eachTurn = (body) => `{% for m in messages %}${body}{% endfor %}`;

const STRINGS = eachTurn("{{ '[' + m.role + ']' + m.content }}");
const PARTS = eachTurn('{% for part in m.content %}({{ part.text }}){% endfor %}');
const BOTH = eachTurn(
  '{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content %}({{ part.text }}){% endfor %}{% endif %}',
);
const NO_SYSTEM = eachTurn("{% if m.role == 'system' %}{{ raise_exception('No system') }}{% endif %}{{ m.content }}|");
const eachCall = (body) => eachTurn(`{{ m.content }}{% for call in m.tool_calls %}${body}{% endfor %}`);
const OBJECT_ARGUMENTS = eachCall('{{ call.function.arguments | tojson }}');
const TEXT_ARGUMENTS = eachCall('{{ call.function.arguments.strip() }}');

describe('capabilities', () => {
  test.each([
    [STRINGS, 'systemRole stringContent'],
    [PARTS, 'systemRole typedContent'],
    [BOTH, 'systemRole stringContent typedContent'],
    [eachTurn('{{ m.content[0].text }}'), 'systemRole typedContent'],
    [NO_SYSTEM, 'stringContent'],
    [`{{ tools | tojson }}${STRINGS}<think>`, 'systemRole tools stringContent thinking'],
    [OBJECT_ARGUMENTS, 'systemRole toolCalls parallelToolCalls stringContent objectArguments'],
    [TEXT_ARGUMENTS, 'systemRole toolCalls parallelToolCalls stringContent'],
    [eachTurn('{{ m.content }}{{ m.tool_calls[0].function.name }}'), 'systemRole toolCalls stringContent'],
    [`{# tools, tool_calls #}{{ 'tools' if tools }}${STRINGS}`, 'systemRole stringContent'],
    [
      eachCall("{{ call.function.name }}{{ raise_exception('') if m.reasoning_content is undefined }}"),
      'systemRole toolCalls parallelToolCalls stringContent',
    ],
    ["{{ raise_exception('always') }}", ''],
  ])('%s', (source, expected) => {
    const { caps } = parse(source);
    expect(
      Object.keys(caps)
        .filter((name) => caps[name])
        .join(' '),
    ).toBe(expected);
  });

  test('are probed once for a source, until other templates push it out of the cache', () => {
    const { caps } = parse(STRINGS);
    expect(parse(STRINGS, { bosToken: '<s>' }).caps).toBe(caps);
    for (let i = 0; i < 100; i++) parse(`template ${i}`);
    expect(parse(STRINGS).caps).not.toBe(caps);
  });
});

describe('content', () => {
  const [one, two] = textParts('One', 'Two');

  test.each([
    ['parts are joined for a template of strings', STRINGS, [user([one, two])], '[user]One\nTwo'],
    ['a string is wrapped for a template of parts', PARTS, [user('One')], '(One)'],
    ['both are left for a template of both', BOTH, [user('One'), user([one, two])], 'One(One)(Two)'],
    ['system text and results are strings', BOTH, [system([one]), result([one, two])], 'OneOne\nTwo'],
    ['no newline goes beside an image', BOTH, [user([one, IMAGE, two, one])], 'One<__media__>Two\nOne'],
    ['an image is inside the one text part', PARTS, [user([IMAGE, one])], '(<__media__>One)'],
    ['an empty list is empty text', STRINGS, [user([])], '[user]'],
    ['the developer is the system', STRINGS, [{ role: 'developer', content: 'D' }], '[system]D'],
    ['system text joins the next message', NO_SYSTEM, [system('S'), system([one]), user([two])], 'S\nOne\nTwo|'],
    ['system text on its own is dropped', NO_SYSTEM, [system('S')], ''],
    ['a refusal is content', STRINGS, [assistant(null, { refusal: 'No.' })], '[assistant]No.'],
    ['a lone surrogate is replaced', STRINGS, [user('a\ud83e')], '[user]a\ufffd'],
    ['argument text is parsed', OBJECT_ARGUMENTS, [calling('f', '{"a":[1]}'), calling('f', '')], '{"a": [1]}{}'],
    ['an argument object is written', TEXT_ARGUMENTS, [calling('f', { a: 1 }), calling('f', '{ x')], '{"a":1}{ x'],
  ])('%s', (_, source, messages, expected) => {
    expect(parse(source).render({ messages })).toBe(expected);
    expect(joined(renderParts(parse(source), { messages }))).toBe(expected);
  });

  test('empty fields are left out, and unknown ones pass', () => {
    const messages = [assistant('A', { reasoning_content: '', name: '', tool_calls: [], prefix: true })];
    expect(parse('{{ messages | tojson }}').render({ messages })).toBe(
      '[{"role": "assistant", "content": "A", "prefix": true}]',
    );
  });

  test('tools are completed, passed flat, or left undefined', () => {
    const template = parse("{{ tools | tojson if tools is defined else 'none' }}");
    expect(template.render({ messages: [], tools: [] })).toBe('none');
    expect(template.render({ messages: [], tools: [{ function: { name: 'f', strict: true } }, { name: 'g' }] })).toBe(
      '[{"type": "function", "function": {"name": "f", "description": "", "parameters": {}}}, {"name": "g"}]',
    );
  });

  test.each([{ content: null }, {}])('a call with %j prints no None, and the messages stay as they were', (fields) => {
    const source = eachTurn(
      "{{ '[' + m.role + ']' + m.content }}{% if m.tool_calls %}{{ m.tool_calls[0].function.name }}(){% endif %}",
    );
    const { tool_calls } = calling('moon', {});
    const messages = [user('Moon?'), { role: 'assistant', ...fields, tool_calls }, result('full')];
    const before = structuredClone(messages);
    expect(parse(source).render({ messages })).toBe('[user]Moon?[assistant]moon()[tool]full');
    expect(messages).toStrictEqual(before);
  });
});

describe('tool results', () => {
  const [plain, encoding] = ['{{ m.content }}', '{{ m.content | tojson }}'].map((body) => parse(eachTurn(body)));
  const prompt = (template, content) => joined(renderParts(template, { messages: [result(content)] }));

  test.each([{ metres: 1.5 }, [{ note: '<b>' }]])('%j is encoded once', (output) => {
    for (const template of [plain, encoding])
      expect(JSON.parse(prompt(template, JSON.stringify(output)))).toEqual(output);
  });

  test('an object is taken for its JSON', () => {
    const messages = [result({ metres: 1.5 })];
    for (const template of [plain, encoding]) expect(template.render({ messages })).toBe('{"metres":1.5}');
  });

  test('text that only looks like JSON keeps its spelling', () => {
    expect(prompt(plain, '{ "v":  1.50 }')).toBe('{ "v":  1.50 }');
    expect(prompt(encoding, '{ "v":  1.50 }')).toBe(String.raw`"{ \"v\":  1.50 }"`);
    expect(prompt(encoding, '[DIR] src')).toBe('"[DIR] src"');
  });

  test('render encodes JSON text again, as llama-server does', () => {
    expect(encoding.render({ messages: [result('{"a":1}')] })).toBe(String.raw`"{\"a\":1}"`);
  });
});

describe('variables', () => {
  const now = new Date(2031, 5, 15);

  test.each([
    ['{{ x | tojson(indent=2) }}', { x: { tip: 'a<b é' } }, '{\n  "tip": "a<b é"\n}'],
    ["{{ strftime_now('%Y') }}|{{ date_string }}|{{ datetime }}", {}, '2031|15 Jun 2031|Jun 15 2031'],
    ['{{ add_generation_prompt }} {{ enable_thinking }}', {}, 'True False'],
    ['{{ enable_thinking }}<think>', { enable_thinking: undefined }, 'True<think>'],
    ['{{ enable_thinking }}<think>', { enable_thinking: false }, 'False<think>'],
  ])('%s with %j', (source, variables, expected) => {
    expect(parse(source).render({ messages: [], variables, now })).toBe(expected);
  });

  test.each([
    ['{{ bos_token }}', true, 1],
    ['{{ bos_token }}', false, 1],
    ['', true, 1],
    ['', false, 0],
  ])('a template that starts with %j, with addBos %s, gives %i BOS in every round', (start, addBos, count) => {
    const template = parse(`${start}U:{{ messages[0].content }}`, { bosToken: '<s>', addBos });
    for (const messages of [[user('Hi')], [user('Hi'), calling('f', {}), result('R')]]) {
      const tokenised = (addBos ? '<s>' : '') + joined(renderParts(template, { messages }));
      expect(tokenised).toBe(`${'<s>'.repeat(count)}U:Hi`);
    }
  });

  test("a BOS that starts a user's text is kept", () => {
    const template = parse('{{ messages[0].content }}', { bosToken: '<s>' });
    expect(renderParts(template, { messages: [user('<s>')] })).toEqual([{ text: '<s>', literal: true }]);
  });
});

test('a template saved with CRLF and a byte order mark renders as a clean one does', () => {
  const clean = "{% for m in messages %}\n  {% if m %}\n{{ m.role + '\n' }}\n  {% endif %}\n{% endfor %}\nend\n";
  for (const source of [clean, `\ufeff${clean.replaceAll('\n', '\r\n')}`, clean.replaceAll('\n', '\r')]) {
    expect(parse(source).render({ messages: [user('')] })).toBe('user\n\nend');
  }
});

describe('errors', () => {
  test.each([
    ['{% if true %}open', 'invalid-template', /never closed/],
    ['{% sparkle %}', 'invalid-template', /sparkle/],
    ["{{ 'open }}", 'invalid-template', /`template`/],
    [`{{ ${'('.repeat(50_000)} }}`, 'invalid-template', /not valid Jinja/],
    ['x'.repeat(LIMITS.templateLength + 1), 'limit-exceeded', /1000001 characters/],
    ['{{ messages | sparkle }}', 'template-failed', /sparkle/],
    ["{{ raise_exception('Roles must alternate') }}", 'template-failed', /Roles must alternate/],
    ['{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}', 'template-failed', /finish/],
    ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', 'template-failed', /stack/],
  ])('template %#', (source, code, message) => {
    const error = thrownBy(() => parse(source).render({ messages: [user('Hi')] }));
    expect(error).toMatchObject({ name: 'ToolmaskError', code, message: expect.stringMatching(message) });
  });

  const cyclic = { self: {} };
  cyclic.self = cyclic;

  test.each([
    [undefined, 'invalid-option', /lists/],
    [{ messages: [], tools: { f: definition('f', '') } }, 'invalid-option', /lists/],
    [{ messages: [user('Hi'), null] }, 'invalid-message', /Message 1 needs a `role`/],
    [{ messages: [user({ text: 'Hi' })] }, 'invalid-message', /a string or a list/],
    [{ messages: [user([{ type: 'file' }])] }, 'unsupported-content', /Message 0/],
    [{ messages: [assistant('', { tool_calls: {} })] }, 'invalid-message', /a list as its `tool_calls`/],
    [{ messages: [assistant('', { tool_calls: [{}] })] }, 'invalid-message', /function\.name/],
    [{ messages: [calling('moon', '{"a":')] }, 'invalid-message', /moon with arguments that are not JSON/],
    [{ messages: [result(cyclic)] }, 'invalid-message', /plain JSON/],
    [{ messages: [], variables: { n: 1n } }, 'invalid-message', /plain JSON/],
  ])('input %#', (input, code, message) => {
    const error = thrownBy(() => parse(OBJECT_ARGUMENTS).render(input));
    expect(error).toMatchObject({ name: 'ToolmaskError', code, message: expect.stringMatching(message) });
  });

  test('only a parsed template has parts', () => {
    expect(thrownBy(() => renderParts({ ...parse(STRINGS) }, { messages: [] })).code).toBe('invalid-option');
  });

  test('a long chat and a large result are within the bounds', () => {
    const messages = [...Array.from({ length: 5000 }, () => user('Hi')), result('z'.repeat(3_000_000))];
    expect(parse(STRINGS).render({ messages })).toHaveLength(5000 * 8 + 3_000_006);
  });
});
