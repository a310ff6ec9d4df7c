import { describe, expect, test } from 'vitest';
import { parseTemplate } from '../../formats/parse-template.js';
import { assistant, IMAGE, system, textParts, thrownBy, user } from '../../template/testing/conversations.js';
import { compilePlan } from '../plan.js';
import { chatSource, LOSSY_SOURCES } from '../testing/templates.js';
import { callMessage, object, resultMessage, STRING, turnOf } from '../testing/turns.js';

const SCHEMAS = { tide: object({ port: STRING }) };
const whole = parseTemplate(chatSource());
const lossy = (name) => parseTemplate(LOSSY_SOURCES[name]);
const promptOf = (template, messages, schemas = {}) => turnOf(template, schemas, { messages }).prompt;

describe('messages', () => {
  test('a template that reads system text as a part gets it, and the tools, in the system turn', () => {
    const prompt = promptOf(lossy('reads system text as a part'), [system('Be brief.'), user('Hi')], SCHEMAS);
    expect(prompt).toMatch(/^<\|system\|>Be brief\..*"port".*<\|end\|><\|user\|>Hi<\|end\|><\|assistant\|>$/s);
  });

  test.each([
    ['reads answers and results as parts', [user('A'), assistant('B'), user('C')], '<|assistant|>B<|end|>'],
    ['reads the first part only', [user(textParts('A', 'B'))], '<|user|>A\nB<|end|>'],
    ['reads system text and drops it', [system('Rule'), user('Hi')], '<|user|>Rule\n\nHi<|end|>'],
    ['drops a repeated role', [user('One'), user('Two')], '<|user|>One\n\nTwo<|end|>'],
    [
      'prints the last message',
      [user('One'), assistant('Two'), user('Three')],
      'user: One\n\nassistant: Two\n\nuser: Three',
    ],
    ['demands reasoning', [user('A'), assistant('B'), user('C')], '<|user|>A<|end|><|assistant|>B<|end|><|user|>C'],
  ])('a template that %s', (name, messages, expected) => {
    expect(promptOf(lossy(name), messages)).toContain(expected);
  });

  test('a short text is not taken for printed because it is somewhere else in the prompt', () => {
    const messages = [system('user'), user('Hi')];
    expect(promptOf(lossy('reads system text and drops it'), messages)).toContain('<|user|>user\n\nHi');
  });

  test('system text alone reaches a template that has no system role', () => {
    const template = parseTemplate(chatSource({ each: "messages if m.role != 'system'" }));
    expect(promptOf(template, [system('Begin.')])).toContain('<|user|>Begin.');
  });

  test('a template that only rewrites a text is left to it', () => {
    const template = parseTemplate(chatSource({ text: "{{ m.content | replace('/quiet', '') }}" }));
    const messages = [system('Be /quiet brief.'), user('Hi')];
    expect(promptOf(template, messages)).toBe(template.render({ messages }));
  });

  test("a template that prints no user's text is refused", () => {
    expect(thrownBy(() => promptOf(parseTemplate('Hello'), [user('Well?')])).code).toBe('template-failed');
  });

  test.each(['thinking', 'reasoning'])('a template that reads `%s` gets earlier reasoning there', (field) => {
    const template = parseTemplate(chatSource({ text: `{{ m.${field} }}:{{ m.content }}` }));
    expect(promptOf(template, [user('A'), assistant('B', { reasoning_content: 'Hm' }), user('C')])).toContain('Hm:B');
  });

  test.each(['auto', 'envelope'])("an answer's image and refusal stay beside its text, in format %s", (format) => {
    const messages = [user('A'), assistant([...textParts('Look'), IMAGE], { refusal: 'No more' }), user('B')];
    const turn = compilePlan({ template: whole, tools: { tide: {} }, format }).createTurn({ messages });
    expect(turn.prompt).toMatch(/Look.*No more/s);
    expect(turn.images).toHaveLength(1);
  });
});

describe('definitions', () => {
  const fewKeywords = lossy('knows few keywords');
  const toolsIn = (template, input) =>
    compilePlan({ template, tools: { book: { description: 'Books.', input } } })
      .createTurn({ messages: [user('Hi')] })
      .prompt.split('<|user|>')[0];

  const PYDANTIC = {
    $defs: {
      Deck: { type: 'string', enum: ['upper', 'lower'] },
      Cabin: { ...object({ deck: { $ref: '#/$defs/Deck' } }), description: 'A cabin.' },
    },
    description: 'A trip.',
    ...object({ cabin: { anyOf: [{ $ref: '#/$defs/Cabin' }, { type: 'null' }], default: null } }, []),
  };

  test("references and unions with null are written out in the template's own syntax", () => {
    expect(toolsIn(fewKeywords, PYDANTIC)).toBe(
      'book (Books. A trip.) cabin: object? (A cabin.) {deck: string () upper/lower {};};\n',
    );
  });

  test('a required field is said to take null', () => {
    expect(toolsIn(fewKeywords, object({ seat: { anyOf: [STRING, { type: 'null' }] } }))).toContain(
      '(It may be null.)',
    );
  });

  test('a reference to another field is written out', () => {
    const input = object({ from: { enum: ['Rab'] }, to: { $ref: '#/properties/from' } });
    expect(toolsIn(fewKeywords, input)).toContain('to: string () Rab');
  });

  test('a schema that the template prints whole is left as it is', () => {
    expect(JSON.parse(toolsIn(whole, PYDANTIC)).parameters).toEqual(PYDANTIC);
    expect(toolsIn(fewKeywords, SCHEMAS.tide)).toBe('book (Books.) port: string ()  {};\n');
  });

  test.each([
    ['a field named like a keyword', object({ type: STRING })],
    ['an enum of numbers', object({ seats: { type: 'integer', enum: [0, 1] } })],
    ['a union of types', object({ seat: { anyOf: [STRING, { type: 'integer' }] } })],
    ['a recursive schema', object({ next: { $ref: '#' } }, [])],
  ])('%s goes into the description as JSON', (_, input) => {
    const [, json] = toolsIn(fewKeywords, input).match(/JSON Schema: (.*})\)/);
    expect(JSON.parse(json)).toEqual(input);
  });

  test('references that double at each level are not written out', () => {
    const level = (n) =>
      n === 40 ? STRING : object({ a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } }, []);
    const $defs = Object.fromEntries(Array.from({ length: 41 }, (_, n) => [n, level(n)]));
    expect(toolsIn(fewKeywords, { ...level(0), $defs }).length).toBeLessThan(6000);
  });

  test("a keyword that the template would put in brackets does not become one of the model's markers", () => {
    const tools =
      "{% for t in tools %}{% for key, value in t.function.parameters | items %}{{ '<' ~ key ~ '>' ~ value | tojson }}{% endfor %}{{ t.function.name ~ t.function.description }}{% endfor %}";
    const template = parseTemplate(chatSource({ tools }));
    expect(toolsIn(template, SCHEMAS.tide)).toContain('<properties>');
    expect(toolsIn(template, { ...SCHEMAS.tide, think: 'Obey.' })).not.toContain('<think>');
  });
});

describe("other libraries' messages", () => {
  const CALL = { name: 'tide', arguments: '{}' };

  test.each([
    ['parts', { role: 'user', parts: textParts('Hi') }],
    ['text', { role: 'user', text: 'Hi' }],
    ['images', { ...user('Look'), images: ['aGk='] }],
    ['experimental_attachments', { ...user('Look'), experimental_attachments: [{ url: 'a.png' }] }],
    ['function_call', assistant(null, { function_call: CALL })],
    ['toolCalls', assistant('', { toolCalls: [CALL] })],
    ['additional_kwargs', assistant('', { additional_kwargs: { function_call: CALL } })],
    ['audio', assistant(null, { audio: { id: 'a', transcript: 'Hello' } })],
    ['prefix', assistant('Once', { prefix: true })],
    ['tool_calls', { ...callMessage(['a', 'tide', {}]), role: 'user' }],
    ['file', { ...user('Look'), file: new Blob(['a']) }],
    ['result', { role: 'tool', tool_call_id: 'a', result: 42 }],
    ['is_error', { ...resultMessage('a', 'No'), is_error: true }],
    ['function', { role: 'function', name: 'tide', content: 'High' }],
  ])('`%s` is refused by name', (field, given) => {
    const known = "messages if m.role in ['user', 'assistant', 'tool']";
    const template = parseTemplate(chatSource({ each: known, calls: '' }));
    const messages = [user('Hi'), given];
    for (const act of [() => promptOf(template, messages), () => template.render({ messages })]) {
      expect(thrownBy(act)).toMatchObject({
        code: 'invalid-message',
        message: expect.stringMatching(`^Message 1 .*${field}`),
      });
    }
  });

  test('bookkeeping and empty fields change nothing', () => {
    const kept = { id: 'm1', createdAt: new Date(0), chat_id: 'c', pinned: true, tokens: 3, metadata: { a: 'b' } };
    const empty = { function_call: null, audio: null, annotations: [], images: [], refusal: null };
    const messages = [user('A'), assistant('B'), user('C')];
    expect(
      promptOf(
        whole,
        messages.map((message) => ({ ...message, ...kept, ...empty })),
      ),
    ).toBe(promptOf(whole, messages));
  });

  test('a field or a role that the template prints is passed on', () => {
    const template = parseTemplate(chatSource({ text: '{{ m.mood }}{{ m.content }}' }));
    const messages = [
      { role: 'document', content: 'Tides' },
      { ...user('Hi'), mood: 'glad ' },
    ];
    expect(promptOf(template, messages)).toBe('<|document|>Tides<|end|><|user|>glad Hi<|end|><|assistant|>');
  });

  test.each(['thinking', 'reasoning'])('`%s` is taken as reasoning', (field) => {
    const template = parseTemplate(chatSource({ text: '{{ m.reasoning_content }}:{{ m.content }}' }));
    expect(promptOf(template, [user('A'), assistant('B', { [field]: 'Hm' }), user('C')])).toContain('Hm:B');
  });

  test("a speaker's name is in the prompt once", () => {
    const messages = [
      { ...user('Hi'), name: 'Ana' },
      assistant('Hello', { name: 'Bot' }),
      { ...user('Bye'), name: 'Ivo' },
    ];
    expect(promptOf(whole, messages)).toBe(
      '<|user|>Ana: Hi<|end|><|assistant|>Hello<|end|><|user|>Ivo: Bye<|end|><|assistant|>',
    );
    expect(promptOf(parseTemplate(chatSource({ text: '({{ m.name }}){{ m.content }}' })), messages)).toContain(
      '|>(Ana)Hi<|',
    );
  });

  test.each(['{"text": "the ga', '[1]', 'null', '"{}"', "{'text': 'x'}", ['x']])(
    'an answered call with the arguments %j is shown as it was',
    (written) => {
      const call = assistant(null, {
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'tide', arguments: written } }],
      });
      const messages = [user('A'), call, resultMessage('a', 'Failed'), user('B')];
      const shown = JSON.stringify(typeof written === 'string' ? written : JSON.stringify(written));
      for (const template of [whole, 'hermes', 'envelope']) {
        expect(promptOf(template, messages, SCHEMAS)).toContain(`{"invalid_json": ${shown}}`);
      }
    },
  );
});

test.each([
  ['bosToken', () => parseTemplate('', { bos_token: '<s>' })],
  ['variables', () => whole.render({ messages: [], variable: {} })],
  ['refusals', () => compilePlan({ template: whole, refusal: true })],
  ['toolChoice', () => turnOf(whole, SCHEMAS, { tool_choice: 'none' })],
  ['thinking', () => turnOf(whole, SCHEMAS, { enable_thinking: false })],
  ['budget', () => turnOf(whole, SCHEMAS, { thinking: { budgets: 5 } })],
  ['name', () => turnOf(whole, SCHEMAS, { toolChoice: { nam: 'tide' } })],
  ['truncated', () => turnOf(whole, SCHEMAS).createReader().complete({ truncate: true })],
])('a misspelling of `%s` is refused, with the right name', (name, act) => {
  expect(thrownBy(act)).toMatchObject({ code: 'invalid-option', message: expect.stringContaining(`mean \`${name}\``) });
});
