import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { OPEN_AUTOMATON } from '../automaton/compile/any-text.js';
import { parseTemplate } from '../formats/parse-template.js';
import { standInSource } from '../formats/testing/samples.js';
import { LIMITS } from '../limits.js';
import { acceptsText } from '../mask/testing/walk.js';
import { compilePlan } from './plan.js';
import { object, QUESTION, read, STRING, templateOf, turnOf } from './testing/turns.js';

const template = templateOf('hermes');
const tools = { tide: { input: object({ port: STRING }) } };
const failure = (code, details = {}) => expect.objectContaining({ code, ...details });

describe('the format', () => {
  test.each([
    [{ template }, 'hermes'],
    [{ template, format: 'envelope' }, 'envelope'],
    [{ template, refusals: true }, 'envelope'],
    [{ template, format: 'llama-3' }, 'llama-3'],
    [{ template: templateOf('envelope') }, 'envelope'],
    [{ template: parseTemplate(standInSource('<|start_header_id|>ipython <function=')) }, 'envelope'],
  ])('case %#', (options, format) => expect(compilePlan({ ...options, tools }).format).toBe(format));

  test.each(['hermes', 'envelope'])('a plain chat with a %s template is left alone', (title) => {
    const turn = turnOf(title, {}, { thinking: true });
    expect(turn.automaton).toBe(OPEN_AUTOMATON);
    expect(turn.prompt).toBe(templateOf(title).render({ messages: QUESTION }));
    expect(read(turn, 'Hi')).toMatchObject({ type: 'answer', text: 'Hi' });
  });

  test('refusals need no tools, and are masked where a call is required', () => {
    const texts = ['{"text": "Hi"}', '{"refusal": "No"}', 'Hi', '{"tool_calls": []}'];
    const accepted = ({ automaton }) => texts.map((text) => acceptsText(automaton, text));
    expect(accepted(turnOf('hermes', {}, { refusals: true }))).toEqual([true, true, false, false]);
    expect(accepted(turnOf('envelope', { moon: undefined }))).toEqual([true, false, false, false]);
    const forced = turnOf('hermes', { moon: undefined }, { refusals: true, toolChoice: 'required' });
    expect(accepted(forced)).not.toContain(true);
  });

  test("a turn lists the format's own terminators", () => {
    expect(turnOf('functiongemma', { moon: undefined }).stop).toEqual(['<start_function_response>']);
    expect(turnOf('hermes', { moon: undefined }).stop).toEqual([]);
  });
});

describe('tools', () => {
  test('a Zod schema is masked and shown as its JSON Schema', () => {
    const turn = turnOf('hermes', { tide: z.object({ port: z.enum(['North']), days: z.number().default(1) }) });
    const call = (input) => `<tool_call>{"name":"tide","arguments":${input}}</tool_call>`;
    expect(['{"port":"North"}', '{"port":"East"}'].map((input) => acceptsText(turn.automaton, call(input)))).toEqual([
      true,
      false,
    ]);
    expect(turn.prompt).toContain('"enum": ["North"]');
    expect(turn.prompt).not.toContain('$schema');
  });

  test('the report names the tool', () => {
    const input = object({ word: { type: 'string', pattern: '^(.)\\1$' } });
    expect(compilePlan({ template, tools: { echo: { input } } }).report).toEqual([
      { tool: 'echo', pointer: '/properties/word', keyword: 'pattern' },
    ]);
  });

  test('the same tools give the same automaton, and changed ones a new plan', () => {
    const turnWith = (tool) => compilePlan({ template, tools: { tide: tool } }).createTurn({ messages: QUESTION });
    expect(turnWith({ ...tools.tide }).automaton).toBe(turnWith({ ...tools.tide }).automaton);
    expect(turnWith({ ...tools.tide, description: 'Changed.' }).prompt).toContain('Changed.');
    expect(turnWith({ input: object({ bay: STRING }) }).prompt).toContain('bay');
  });

  test('a schema that was edited in place takes effect', () => {
    const input = object({ port: { enum: ['North'] } });
    const call = '<tool_call>{"name":"tide","arguments":{"port":"South"}}</tool_call>';
    expect(acceptsText(turnOf('hermes', { tide: input }).automaton, call)).toBe(false);
    input.properties.port.enum.push('South');
    expect(acceptsText(turnOf('hermes', { tide: input }).automaton, call)).toBe(true);
  });

  test.each([
    ['bad', { input: 'object' }, 'invalid-schema'],
    ['bad', { input: object({ a: { $ref: '#/nowhere' } }) }, 'invalid-schema'],
    ['bad', { input: object({ a: false }) }, 'unsatisfiable-schema'],
    ['bad', { parameters: object({ a: STRING }) }, 'invalid-tool'],
    ['bad', z.object({}), 'invalid-tool'],
    ['bad', () => 1, 'invalid-tool'],
    ['bad', null, 'invalid-tool'],
    ['bad', { execute: 'soon' }, 'invalid-tool'],
    ['', {}, 'invalid-tool'],
    ['two\nlines', {}, 'invalid-tool'],
    ['x'.repeat(LIMITS.toolName + 1), {}, 'limit-exceeded'],
  ])('bad tool %# gets an error that names it', (name, tool, code) => {
    expect(() => compilePlan({ template, tools: { ...tools, [name]: tool } })).toThrow(failure(code, { tool: name }));
  });

  test('as many tools as the limit work, and one more is refused', () => {
    const many = (count) =>
      Object.fromEntries(Array.from({ length: count }, (_, at) => [`t${at}`, object({ [`k${at}`]: STRING })]));
    const call = '<tool_call>{"name":"t100","arguments":{"k100":""}}</tool_call>';
    expect(acceptsText(turnOf('hermes', many(LIMITS.tools)).automaton, call)).toBe(true);
    expect(() => turnOf('hermes', many(LIMITS.tools + 1))).toThrow(failure('limit-exceeded'));
  });
});

test.each([{ template: 'Hi' }, { template, tools: [tools.tide] }, { template, format: 'qwen' }])(
  'bad plan option %#',
  (options) => {
    expect(() => compilePlan(options)).toThrow(failure('invalid-option'));
  },
);

test.each([
  { toolChoice: 'any' },
  { toolChoice: { name: 'moon' } },
  { maxCalls: 0 },
  { thinking: { budget: -1 } },
  { thinking: 'on' },
])('the turn option %j is refused', (options) =>
  expect(() => turnOf('hermes', { tide: undefined }, options)).toThrow(failure('invalid-option')),
);

test('a required call needs a tool', () => {
  expect(() => turnOf('hermes', {}, { toolChoice: 'required' })).toThrow(failure('invalid-option'));
});
