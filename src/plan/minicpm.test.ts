import { expect, test } from 'vitest';
import { parseTemplate } from '../formats/parse-template.js';
import { createMatcher } from '../mask/matcher/matcher.js';
import { byteVocabulary } from '../mask/testing/vocabularies.js';
import { acceptsText } from '../mask/testing/walk.js';
import { literals, user } from '../template/testing/conversations.js';
import { chatSource } from './testing/templates.js';
import { callMessage, callsOf, object, read, resultMessage, STRING, turnOf } from './testing/turns.js';

const template = parseTemplate(
  chatSource({
    calls:
      '{% for c in m.tool_calls %}<function name="{{ c.function.name }}">{% for key, v in c.function.arguments.items() %}' +
      `<param name="{{ key }}">{{ '<![CDATA[' + v + ']]>' if v is string and '<' in v else v }}</param>` +
      '{% endfor %}</function>{% endfor %}',
  }),
);
const SCHEMAS = {
  jot: object({ line: STRING, copies: { type: 'integer' }, tags: { type: 'array' }, pin: { type: 'boolean' } }, []),
};
const turn = turnOf(template, SCHEMAS);
const jot = (params) => `<function name="jot">${params}</function>`;

test.each([
  ['<param name="line"><![CDATA[2 < 3]]></param><param name="copies">2</param>', { line: '2 < 3', copies: 2 }],
  ['<param name="line"><![CDATA[\na[b[0]] </param> &lt;\n]]></param>', { line: '\na[b[0]] </param> &lt;\n' }],
  ['<param name="line"> 2 < 3 & 4 </param>', { line: ' 2 < 3 & 4 ' }],
  ['<param name="line">2</param><param name="pin">True</param>', { line: '2', pin: true }],
  [`<param name="tags">['a', {'b': None}]</param>`, { tags: ['a', { b: null }] }],
  ['<param name="tags">["a", {"b": null}]</param>', { tags: ['a', { b: null }] }],
])('%j is admitted and read', (params, input) => {
  expect(acceptsText(turn.automaton, jot(params))).toBe(true);
  expect(callsOf(read(turn, [...jot(params)]))).toEqual([['jot', input]]);
});

test('a past call is printed as the model wrote it, by the template or by the plan', () => {
  const messages = [user('Hi'), callMessage(['a', 'jot', { line: '2 < 3', copies: 2 }]), resultMessage('a', 'Done')];
  const written = jot('<param name="line"><![CDATA[2 < 3]]></param><param name="copies">2</param>');
  for (const each of [template, 'minicpm5']) expect(turnOf(each, SCHEMAS, { messages }).prompt).toContain(written);
});

test('prose may name a function in brackets', () => {
  const text = 'Write #include <functional>, or <function>.';
  expect(acceptsText(turn.automaton, text)).toBe(true);
  expect(read(turn, [...text])).toMatchObject({ type: 'answer', text });
});

test("its half tags may be control tokens, and stay text in a user's message", () => {
  const { vocabulary, idOf, end } = byteVocabulary({ special: ['<function', '<param', '</param>', '</function>'] });
  const pieces = jot('<param name="line">a</param>').split(/(<function|<param|<\/param>|<\/function>)/);
  const tokens = pieces.flatMap((piece, at) => (at % 2 ? idOf(piece) : [...Buffer.from(piece)]));
  const matcher = createMatcher(turn.automaton, vocabulary);
  expect([...tokens, end].map((id) => matcher.accept(id))).not.toContain(false);

  const { parts } = turnOf(template, SCHEMAS, { messages: [user('<function name="jot"><param name="line">')] });
  expect(literals(parts)).toEqual(['<', '<']);
});
