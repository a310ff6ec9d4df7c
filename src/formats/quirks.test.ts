import { describe, expect, test } from 'vitest';
import { renderParts } from '../template/template.js';
import {
  assistant,
  calling,
  definition,
  joined,
  result,
  textParts,
  thrownBy,
  user,
} from '../template/testing/conversations.js';
import { parseTemplate } from './parse-template.js';

/** What a template of the family that `signs` identify is given as `variable`, in the prompt for a model. */
function given(signs, input, variable = 'messages') {
  const template = parseTemplate(`{# ${signs} #}{{ [${variable}, messages] | tojson }}`);
  return JSON.parse(joined(renderParts(template, input)))[0];
}

const reasoned = calling('f', {}, { content: 'Checking.', reasoning_content: 'Why' });

test('Ministral gets reasoning as a block, and a text block even when there is no text', () => {
  const signs = '[SYSTEM_PROMPT] [TOOL_CALLS] [ARGS] [THINK]';
  const messages = [user('Q'), assistant(null, { reasoning_content: 'Why' })];
  expect(given(signs, { messages })).toEqual([
    user('Q'),
    assistant([{ type: 'thinking', thinking: 'Why' }, ...textParts('')]),
  ]);
  expect(given(`${signs} [CALL_ID]`, { messages })[1].content).toBe('');
});

test('Devstral, which prints only the first block, gets no reasoning', () => {
  const messages = [assistant('Yes.', { reasoning_content: 'Why' })];
  expect(given('[SYSTEM_PROMPT] [TOOL_CALLS] [ARGS]', { messages })).toEqual([assistant(textParts('Yes.'))]);
});

test('GPT-OSS keeps the developer, and gets the text of a call after its reasoning', () => {
  const [developer, call] = given('<|channel|>', { messages: [{ role: 'developer', content: 'D' }, reasoned] });
  expect([developer.role, call.thinking, call.content]).toEqual(['developer', 'Why\n\nChecking.', undefined]);
});

test.each(['<|tool_list_start|>', 'List of tools: ['])('LFM2 (%s) gets reasoning as `thinking`', (signs) => {
  expect(given(signs, { messages: [reasoned] })[0]).toMatchObject({ thinking: 'Why', content: 'Checking.' });
});

describe('Gemma 4', () => {
  const sign = "'<|tool_call>call:'";
  const messages = [reasoned, result('{"t":21}'), result('sunny'), assistant('Warm.'), user('Q')];

  test('older templates get calls, results and the answer as one message, after the text sent with the calls', () => {
    const [said, turn, ...rest] = given(sign, { messages });
    expect(said).toEqual(assistant('Checking.'));
    expect(turn).toMatchObject({ content: 'Warm.', reasoning_content: 'Why' });
    expect(turn.tool_responses).toEqual([
      { name: 'f', response: { t: 21 } },
      { name: 'call00001', response: 'sunny' },
    ]);
    expect(rest).toEqual([user('Q')]);
  });

  test('newer templates get the messages as they are', () => {
    expect(given(`${sign} {#- OpenAI Chat Completions:`, { messages })).toHaveLength(5);
  });

  test("a closed turn is followed by the model's", () => {
    const template = parseTemplate(`{# ${sign} #}<turn|>\n\n`);
    expect(template.render({ messages })).toBe('<turn|>\n<|turn>model\n');
    expect(template.render({ messages, variables: { add_generation_prompt: false } })).toBe('<turn|>\n');
  });
});

test('FunctionGemma gets the name of the tool with its result', () => {
  expect(given('<start_function_call>', { messages: [reasoned, result('R')] })[1].name).toBe('f');
});

test("TranslateGemma gets the part's languages, else the variables', else English", () => {
  const source = "{# source_lang_code target_lang_code #}{{ messages[0].content[0].values() | join(' ') }}";
  const render = (content, variables) => parseTemplate(source).render({ messages: [user(content)], variables });
  expect(render('Hi')).toBe('text Hi en-GB en-GB');
  expect(render([{ type: 'text', text: 'Hi', target_lang_code: 'hr' }], { source_lang_code: 'en' })).toBe(
    'text Hi en hr',
  );
});

test('FireFunction gets the tools as JSON text', () => {
  const tools = [definition('f', 'Does.')];
  expect(JSON.parse(given(' functools[', { messages: [], tools }, 'functions'))).toEqual(tools);
});

test.each([
  ['<|start_of_role|> elif thinking', 'thinking', true, true, null],
  ['<seed:think> thinking_budget', 'thinking_budget', false, 0, null],
  ['<SPECIAL_10> /no_think', 'messages[0].content', false, 'Q/no_think', 'Q'],
])('%s has its own switch for reasoning', (signs, variable, enable_thinking, switched, usual) => {
  const messages = [user('Q')];
  expect(given(signs, { messages, variables: { enable_thinking } }, variable)).toBe(switched);
  expect(given(signs, { messages }, variable)).toBe(usual);
});

test('an empty template is ChatML, and a missing one is an error', () => {
  expect(parseTemplate('').render({ messages: [user('Hi')] })).toBe(
    '<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n',
  );
  expect(thrownBy(() => parseTemplate(undefined)).code).toBe('invalid-template');
});
