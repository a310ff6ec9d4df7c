import { describe, expect, test } from 'vitest';
import { parseTemplate } from '../../formats/parse-template.js';
import { SAMPLES, standInSource } from '../../formats/testing/samples.js';
import { compilePlan } from '../plan.js';
import { callMessage, object, resultMessage, STRING, turnOf } from '../testing/turns.js';

const SCHEMAS = {
  get_weather: object({ city: STRING, days: { type: 'integer' } }),
  get_time: object({ zone: STRING }),
};
const user = (content) => ({ role: 'user', content });
const ROUND = [
  user('Paris?'),
  callMessage(['call00000', 'get_weather', { city: 'Paris', days: 2 }], ['call00001', 'get_time', { zone: 'CET' }]),
  resultMessage('call00001', 'noon'),
  resultMessage('call00000', 'sunny'),
];
const promptOf = (template, messages, schemas = SCHEMAS) => turnOf(template, schemas, { messages }).prompt;

/** A Hermes template that prints everything itself. */
const complete = parseTemplate(
  '{{ tools | tojson }}{% for m in messages %}({{ m.role }} {{ m.content }}{% for c in m.tool_calls %}' +
    '<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}){% endfor %}',
);

describe.each(SAMPLES)('a $title template that prints no tools or calls', ({ title, one, two }) => {
  test('gets the definitions, the calls as the model writes them, and the results in call order', () => {
    const prompt = promptOf(title, ROUND);
    expect(prompt).toContain('"zone": {"type": "string"}');
    expect(prompt).toContain(`assistant\n${two ?? one}<|im_end|>`);
    expect(prompt).toMatch(/sunny.*noon/s);
  });

  test('has each prompt start with the one before', () => {
    const whole = [...ROUND, { role: 'assistant', content: 'Sunny.' }, user('Thanks')];
    const [first, second, third] = [1, 4, 6].map((length) => promptOf(title, whole.slice(0, length)));
    expect([second.startsWith(first), third.startsWith(second)]).toEqual([true, true]);
  });
});

test('a template that prints everything gets the conversation as it is', () => {
  const messages = [ROUND[0], ROUND[1], ROUND[3], ROUND[2]];
  const tools = Object.entries(SCHEMAS).map(([name, parameters]) => ({
    type: 'function',
    function: { name, parameters },
  }));
  expect(promptOf(complete, ROUND)).toBe(complete.render({ messages, tools }));
});

test.each([
  ['<tool_call>', '<tool_call>{{ c.function | tojson }}</tool_call>', '<tool_call>\n{"name": "get_time"'],
  [
    '<|start_header_id|>ipython',
    '{"name": "{{ c.function.name }}", "parameters": {{ c.function.arguments | tojson }}}',
    '<|python_tag|>{"name": "get_time"',
  ],
])(
  'a %s template that prints either calls or text gets both, in a form that may follow text',
  (sign, call, written) => {
    const eitherOr = parseTemplate(
      `{# ${sign} #}{% for m in messages %}({{ m.role }} {% for c in m.tool_calls %}${call}` +
        '{% else %}{{ m.content }}{% endfor %}){% endfor %}',
    );
    const spoken = { ...callMessage(['a', 'get_time', { zone: 'CET' }]), content: 'One moment.' };
    const prompt = promptOf(eitherOr, [user('Hi'), spoken, resultMessage('a', 'noon')]);
    expect(prompt).toContain(`(assistant One moment.\n${written}`);
    expect(prompt).toContain('(tool noon)');
  },
);

test("the caller's messages are not changed", () => {
  const messages = structuredClone(ROUND);
  promptOf('mistral-nemo', messages);
  expect(messages).toEqual(ROUND);
});

test("markers that the plan writes stay markers, and users' do not", () => {
  const messages = [user('Hi'), callMessage(['a', 'get_time', { zone: '<escape>' }]), resultMessage('a', '<|im_end|>')];
  const { parts, prompt } = turnOf('functiongemma', SCHEMAS, { messages });
  expect(parts.filter(({ literal }) => literal).map(({ text }) => text)).toEqual(['<escape>', '<|im_end|>']);
  expect(parts.map(({ text }) => text).join('')).toBe(prompt);
});

test('past answers are in the envelope only while it is in use', () => {
  const messages = [
    user('A'),
    { role: 'assistant', content: 'Say "hi"' },
    user('B'),
    { role: 'assistant', refusal: 'No' },
    user('C'),
  ];
  expect(promptOf('envelope', messages)).toMatch(
    /assistant\n\{"text": "Say \\"hi\\""\}<.*assistant\n\{"refusal": "No"\}</s,
  );
  expect(promptOf('envelope', messages, {})).toMatch(/assistant\nSay "hi"<.*assistant\nNo</s);
});

test('a result that was left as a value goes as JSON', () => {
  const messages = [user('Hi'), ROUND[1], resultMessage('call00000', { degrees: 21 })];
  for (const title of ['hermes', 'envelope']) expect(promptOf(title, messages)).toContain('{"degrees":21}');
});

test('LFM2 gets its tools flat', () => {
  const lfm2 = parseTemplate(`{{ 'List of tools: [' }}{{ tools | tojson }}${standInSource()}`);
  expect(promptOf(lfm2, [user('Hi')])).toContain('[{"name": "get_weather", "description": "", "parameters": {');
});

test("Phi-4's definitions go between its markers", () => {
  const messages = [{ role: 'system', content: 'Be brief.' }, user('Hi')];
  expect(promptOf('phi-4', messages)).toMatch(/Be brief\.<\|tool\|>\[\{"name": "get_weather".*\]<\|\/tool\|><\|im_end/);
});

test.each([
  ['[TOOL_CALLS]', 'c00000000'],
  ['<|tool_calls_section_begin|> <|tool_call_begin|>', 'functions.get_time:0'],
])("with %s, another provider's call id becomes %s", (signs, id) => {
  const printsIds = parseTemplate(`${standInSource(signs)}{{ messages[-1].tool_call_id }}`);
  const messages = [
    user('Hi'),
    callMessage(['call_x-1', 'get_time', { zone: 'CET' }]),
    resultMessage('call_x-1', 'noon'),
  ];
  expect(promptOf(printsIds, messages).split('\n').at(-1)).toBe(id);
});

test('roles alternate for a template that insists', () => {
  const strict = parseTemplate(
    "{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('Alternate') }}{% endif %}" +
      '({{ m.content }}){% endfor %}',
  );
  const messages = [{ role: 'assistant', content: 'Hello' }, user('A'), user('B')];
  expect(promptOf(strict, messages, {})).toBe('(...)(Hello)(A\n\nB)');
  expect(promptOf(strict, [...ROUND, user('Well?')])).toMatch(/\([^()]*sunny[^()]*noon[^()]*Well\?\)$/);
});

test('definitions that a template fails on are supplied', () => {
  const fussy = parseTemplate(
    "{% for t in tools %}{% if t.function.name == 'get_time' %}{{ raise_exception('No') }}{% endif %}{{ t | tojson }}{% endfor %}" +
      standInSource('<tool_call>'),
  );
  expect(promptOf(fussy, [user('Hi')])).toContain('"name": "get_time"');
});

test("a template's own failure is passed on", () => {
  const broken = parseTemplate("{{ raise_exception('Out of order') }}");
  expect(() => promptOf(broken, ROUND)).toThrow(expect.objectContaining({ code: 'template-failed' }));
});

test('images are listed in the order of their markers', () => {
  const image = (url) => [{ type: 'image_url', image_url: { url } }];
  const messages = [
    user(image('first')),
    ROUND[1],
    resultMessage('call00001', image('third')),
    resultMessage('call00000', image('second')),
  ];
  for (const title of ['hermes', 'envelope']) {
    const { images, prompt } = turnOf(title, SCHEMAS, { messages });
    expect([images, prompt.match(/<__media__>/g).length]).toEqual([['first', 'second', 'third'], 3]);
  }
});

test.each([
  [[]],
  [[null]],
  [[user(7)]],
  [[user([null])]],
  [[user('Hi'), { role: 'assistant', tool_calls: [{ id: 'a' }] }]],
  [[user('Hi'), { role: 'assistant', content: { a: 1 } }]],
  [[user('Hi'), { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'f', arguments: '{"a":' } }] }]],
])('the messages %j get a typed error', (messages) => {
  for (const title of ['hermes', 'envelope']) {
    expect(() => promptOf(title, messages)).toThrow(
      expect.objectContaining({ code: expect.stringMatching(/invalid-message|unsupported-content/) }),
    );
  }
});

test.each([
  ['no options for a plan', () => compilePlan()],
  ['no options for a turn', () => compilePlan({ template: complete }).createTurn()],
  ['an invalid date', () => complete.render({ messages: [], now: new Date(Number.NaN) })],
  ['bytes for a reader', () => turnOf(complete, SCHEMAS).createReader().feed(Uint8Array.of(65))],
])('giving %s is a typed error', (_, act) => {
  expect(act).toThrow(expect.objectContaining({ code: 'invalid-option' }));
});
