import { expect, test } from 'vitest';
import { LIMITS } from '../../limits.js';
import { acceptsText } from '../../mask/testing/walk.js';
import { call, scripted } from '../testing/harness.js';

const TOOLS = {
  lights_on: { description: 'Turns them on.', examples: ['let there be light'], execute: () => 'On.' },
  mute: { execute: () => 'Muted.' },
};
const REPLIES = { lights_on: call('lights_on'), mute: call('mute'), text: 'Hello.' };
const GREETING = [
  { role: 'user', content: 'Hello' },
  { role: 'assistant', content: 'Shall I mute?' },
];

/** A scripted model whose engine gives these chances: of `lights_on`, of `mute` and of no tool. */
function choosing(replies, chances, isFollowUp = false) {
  const { model, engine, turns } = scripted(replies);
  const questions = [];
  engine.choose = async (_, question) => {
    questions.push(question);
    return { chances, isFollowUp, readTokens: 0 };
  };
  const admitted = () =>
    turns.map(({ automaton }) => Object.keys(REPLIES).filter((name) => acceptsText(automaton, REPLIES[name])));
  return { model, questions, admitted };
}

test('the first turn is held to the choice, and the next is free', async () => {
  const { model, questions, admitted } = choosing([call('mute'), 'Done.'], [0.1, 0.7, 0.2]);
  const chat = model.chat({ tools: TOOLS, noToolExamples: ['hm'], context: () => 'The page.' });
  const { calls } = await chat.send('Hush').result;
  expect(admitted()).toEqual([['mute'], ['lights_on', 'mute', 'text']]);
  expect(questions).toHaveLength(1);
  expect(questions[0]).toMatchObject({ message: 'Hush', lesson: { noTool: ['hm'] } });
  expect(questions[0].lesson.tools[0]).toEqual(['lights on', 'Turns them on.', 'let there be light']);
  expect(calls[0]).toMatchObject({
    confidence: 0.7,
    alternatives: [
      { name: null, chance: 0.2 },
      { name: 'lights_on', chance: 0.1 },
    ],
  });
});

test('a call that waits shows its alternatives, and keeps them once it is approved', async () => {
  const { model } = choosing([call('mute'), 'Done.'], [0.3, 0.7, 0]);
  const needsApproval = (_, { confidence }) => confidence < 0.9;
  const chat = model.chat({ tools: { ...TOOLS, mute: { ...TOOLS.mute, needsApproval } } });
  await chat.send('Hush').result;
  const certainty = { confidence: 0.7, alternatives: [{ name: 'lights_on', chance: 0.3 }] };
  expect(chat.pending).toMatchObject(certainty);
  expect(chat.state.pending).toMatchObject(certainty);
  expect((await chat.approve(chat.pending.id).result).calls[0]).toMatchObject(certainty);
});

test('a retry may answer in words, but not turn to another tool', async () => {
  const { model, questions, admitted } = choosing([call('mute', { extra: 1 }), 'I cannot.'], [0.1, 0.7, 0.2]);
  const input = { type: 'object', additionalProperties: false };
  await model.chat({ tools: { ...TOOLS, mute: { input } } }).send('Hush').result;
  expect(admitted()).toEqual([['mute'], ['mute', 'text']]);
  expect(questions).toHaveLength(1);
});

test.each([
  ['no tool', {}, [0.1, 0.2, 0.7], false, ['text'], 1],
  ['a follow-up', { messages: GREETING }, [0.1, 0.2, 0.7], true, ['lights_on', 'mute', 'text'], 1],
  ['a first message that looks like a follow-up', {}, [0.1, 0.2, 0.7], true, ['text'], 1],
  ["toolChoice 'required'", { toolChoice: 'required' }, [0.6, 0.4, 0], false, ['lights_on'], 1],
  ["toolChoice 'none'", { toolChoice: 'none' }, [1, 0, 0], false, ['text'], 0],
  ['a named toolChoice', { toolChoice: { name: 'mute' } }, [1, 0, 0], false, ['mute'], 0],
  ['no examples', { tools: { lights_on: {}, mute: {} } }, [1, 0, 0], false, ['lights_on', 'mute', 'text'], 0],
  ['only empty examples', { tools: { lights_on: {}, mute: { examples: [] } } }, [1, 0, 0], false, ['lights_on'], 1],
])('with %s', async (_, options, chances, isFollowUp, allowed, asked) => {
  const { model, questions, admitted } = choosing(() => 'Hello.', chances, isFollowUp);
  await model.chat({ tools: TOOLS, maxRetries: 0, ...options }).send('Hi').result;
  expect(admitted()[0]).toEqual(allowed);
  expect(questions.map(({ mustCall }) => mustCall)).toEqual(Array(asked).fill(options.toolChoice === 'required'));
});

test('too many examples are refused before anything is read', async () => {
  const { model, prompts } = scripted([]);
  const tools = (count) => ({ mute: { examples: Array(count).fill('hush') } });
  expect(() => model.chat({ tools: tools(LIMITS.examples - 2) })).not.toThrow();
  expect(() => model.chat({ tools: tools(LIMITS.examples - 1) })).toThrow(/at most 1024 examples/);
  const chat = model.chat({ tools: () => tools(LIMITS.examples) });
  expect((await chat.send('Hi').result).error.code).toBe('limit-exceeded');
  await expect(chat.prepare()).rejects.toMatchObject({ code: 'limit-exceeded' });
  expect(prompts).toEqual([]);
});
