import { describe, expect, test } from 'vitest';
import { formatOf } from '../formats/detect.js';
import { SAMPLES } from '../formats/testing/samples.js';
import { writeCalls } from '../formats/write/calls.js';
import { acceptsText } from '../mask/testing/walk.js';
import { callsOf, object, read, templateOf, turnOf } from './testing/turns.js';

const SCHEMAS = { get: object({}), get_time: object({}) };

describe.each(SAMPLES)('$title', ({ name, title, two }) => {
  const template = templateOf(title);
  const write = (...names) =>
    writeCalls(
      formatOf(template).forms[0],
      names.map((name, index) => ({ id: `call0000${index}`, index, name, input: {} })),
    );
  const answer = { envelope: '{"text": "Hi."}', 'gpt-oss': '<|channel|>final<|message|>Hi.' }[name];

  test('a turn is held to its first call, or to none', () => {
    const turn = turnOf(template, SCHEMAS, { thinking: false });
    const texts = [write('get'), write('get_time'), ...(answer ? [answer] : [])];
    const admitted = (name, isDue) => {
      const { automaton, prompt } = turn.steering.holdTo(name, isDue);
      expect(prompt).toBe(turn.prompt);
      return texts.filter((text) => acceptsText(automaton, text));
    };
    expect(admitted('get', true)).toEqual([texts[0]]);
    expect(admitted('get_time', false)).toEqual(texts.slice(1));
    expect(admitted(null, true)).toEqual(texts.slice(2));

    const held = turn.steering.holdTo('get', true);
    expect(acceptsText(held.automaton, 'Hi.')).toBe(false);
    expect(callsOf(read(held, texts[0]))).toEqual([['get', {}]]);
    if (two) expect(acceptsText(held.automaton, write('get', 'get_time'))).toBe(true);
  });
});

test('`maxCalls` counts the first call', () => {
  const call = '<tool_call>{"name": "get", "arguments": {}}</tool_call>';
  const { automaton } = turnOf('hermes', SCHEMAS, { maxCalls: 2 }).steering.holdTo('get', true);
  expect([1, 2, 3].map((count) => acceptsText(automaton, call.repeat(count)))).toEqual([true, true, false]);
});

test('the hold begins after reasoning', () => {
  const { steering } = turnOf('hermes', SCHEMAS, { thinking: true });
  const { automaton } = steering.holdTo('get', true);
  const { calls, skipsReasoning } = steering.sampleCalls();
  expect([skipsReasoning, acceptsText(automaton, calls[0])]).toEqual([true, true]);
  const [get, getTime] = calls.map((call) => call.split('</think>')[1]);
  const after = (text) => acceptsText(automaton, `<think>The time, then.</think>${text}`);
  expect([get, getTime, 'Noon.'].map(after)).toEqual([true, false, false]);
});

test('a model that may refuse still can', () => {
  const { automaton } = turnOf('hermes', SCHEMAS, { refusals: true }).steering.holdTo('get', true);
  expect(['{"refusal": "No."}', '{"text": "No."}'].map((text) => acceptsText(automaton, text))).toEqual([true, false]);
});
