import { describe, expect, test } from 'vitest';
import { parseTemplate } from '../../formats/parse-template.js';
import { standInSource } from '../../formats/testing/samples.js';
import { createMatcher } from '../../mask/matcher/matcher.js';
import { byteVocabulary } from '../../mask/testing/vocabularies.js';
import { acceptsText } from '../../mask/testing/walk.js';
import { callsOf, object, read, STRING, turnOf } from '../testing/turns.js';

const SCHEMAS = { tide: object({ port: STRING }), moon: undefined };
const TIDE = '<tool_call>{"name":"tide","arguments":{"port":"East"}}</tool_call>';
const MOON = '<tool_call>{"name":"moon","arguments":{}}</tool_call>';
const opensBlock = parseTemplate(`${standInSource('<tool_call> </think>')}{{ '<think>\\n' }}`);

describe('with a forced tool', () => {
  const toolChoice = { name: 'tide' };

  test.each([
    ['the model opens the block', 'hermes', '<think>'],
    ['the prompt ends inside it', opensBlock, ''],
  ])('%s', (_, template, opener) => {
    const turn = turnOf(template, SCHEMAS, { toolChoice });
    const thoughts = `${opener}Maybe moon? No.</think>\n`;
    const accepted = [TIDE, MOON, '', 'It is high tide.'].map((rest) => acceptsText(turn.automaton, thoughts + rest));
    expect(accepted).toEqual([true, false, false, false]);
    expect(acceptsText(turn.automaton, `${opener}Maybe`)).toBe(false);
    expect(read(turn, thoughts + TIDE)).toMatchObject({
      reasoning: 'Maybe moon? No.',
      text: '',
      calls: [{ name: 'tide' }],
    });
  });

  test.each(['hermes', opensBlock])('with thinking off, only the call is left', (template) => {
    const { automaton } = turnOf(template, SCHEMAS, { toolChoice, thinking: false });
    const texts = [TIDE, MOON, '', 'It is high tide.', `<think>Hm</think>${TIDE}`];
    expect(texts.map((text) => acceptsText(automaton, text))).toEqual([true, false, false, false, false]);
  });
});

test('with thinking off, a block that the template always opens is closed in the prompt', () => {
  const turn = turnOf(opensBlock, {}, { thinking: false });
  expect(turn.prompt).toMatch(/<think>\n<\/think>$/);
  expect(read(turn, 'Hi')).toMatchObject({ text: 'Hi', reasoning: '' });
});

test('a user who ends with the marker does not open a block', () => {
  const bare = parseTemplate('{# </think> #}{{ messages[-1].content }}');
  expect(read(turnOf(bare, {}, { messages: [{ role: 'user', content: 'Say <think>' }] }), 'Hi').text).toBe('Hi');
});

test('a call inside reasoning is not a call', () => {
  const outcome = read(turnOf('hermes', SCHEMAS), `<think>${MOON}</think>No.`);
  expect(outcome).toMatchObject({ type: 'answer', reasoning: MOON, text: 'No.' });
});

test.each([SCHEMAS, {}])('at the budget, the mask closes the block', (schemas) => {
  const { vocabulary, idOf } = byteVocabulary({ special: ['</think>'] });
  const matcher = createMatcher(turnOf(opensBlock, schemas, { thinking: { budget: 5 } }).automaton, vocabulary);
  let tokens = 0;
  while (tokens < 100 && matcher.accept(97)) tokens++;
  expect(tokens).toBe(5);
  expect([matcher.accept(idOf('</think>')), matcher.accept(97)]).toEqual([true, true]);
});

test.each([
  ['ministral', '[THINK]Hm.[/THINK]', 'Yes.', '[TOOL_CALLS]moon[ARGS]{}'],
  ['gemma-4', '<|channel>thought\nHm.\n<channel|>', 'Yes.', '<|tool_call>call:moon{}<tool_call|>'],
  [
    'gpt-oss',
    '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant',
    '<|channel|>commentary<|message|>Yes.<|end|><|start|>assistant',
    '<|channel|>commentary to=functions.moon <|constrain|>json<|message|>{}',
  ],
])('%s has its own markers', (format, thoughts, text, call) => {
  const turn = turnOf(format, SCHEMAS);
  expect(acceptsText(turn.automaton, thoughts + text + call)).toBe(true);
  const outcome = read(turn, (thoughts + text + call).split(''));
  expect([outcome.reasoning, outcome.text, callsOf(outcome)]).toEqual(['Hm.', 'Yes.', [['moon', {}]]]);
});

test("GPT-OSS's prompt ends as its reasoning does, which does not rule reasoning out", () => {
  const harmony = parseTemplate('{# <|channel|> #}{{ messages[-1].content }}<|end|><|start|>assistant');
  const text = '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.';
  expect(acceptsText(turnOf(harmony, SCHEMAS).automaton, text)).toBe(true);
});

test('reasoning may come before the envelope', () => {
  const turn = turnOf('hermes', SCHEMAS, { refusals: true });
  const text = '<think>Hm.</think>\n\n{"refusal": "No."}';
  expect(acceptsText(turn.automaton, text)).toBe(true);
  expect(read(turn, text)).toMatchObject({ type: 'refusal', reasoning: 'Hm.', text: 'No.' });
});

test('markers count as one token or in pieces, and a token may span their end', () => {
  const { vocabulary, end, idOf } = byteVocabulary({
    special: ['<tool_call>'],
    words: ['k<tool', '_call>{"', '}}</', '{}'],
  });
  const { automaton } = turnOf('hermes', SCHEMAS);
  const bytes = (text) => [...Buffer.from(text)];
  const rest = [...bytes('name":"moon","arguments":{'), idOf('}}</'), ...bytes('tool_call>'), end];
  for (const opener of [
    [idOf('<tool_call>'), ...bytes('{"')],
    [idOf('k<tool'), idOf('_call>{"')],
    bytes('<tool_call>{"'),
  ]) {
    const matcher = createMatcher(automaton, vocabulary);
    expect(opener.map((id) => matcher.accept(id))).not.toContain(false);
    expect([matcher.allows(end), matcher.allows(120)]).toEqual([false, false]);
    expect(rest.map((id) => matcher.accept(id))).not.toContain(false);
  }
});
