import { generateText } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { languageModel } from '../../adapters/ai-sdk/index.js';
import { TurnReader } from '../../plan/read/reader.js';
import { call, scripted } from '../testing/harness.js';

const tools = { note: { input: { type: 'object', required: ['text'] }, execute: () => 'saved' } };

describe('onTurn', () => {
  const replies = [call('note'), `<think>Hm.</think>${call('note', { text: 'a' })}`, 'Done.'];
  const expected = (prompts, outputs) => prompts.map((prompt, index) => [{ prompt, output: outputs[index] }]);

  test.each(['chat', 'send'])('gets every turn and retry as an option of %s', async (place) => {
    const { model, prompts } = scripted(replies);
    const onTurn = vi.fn();
    await model.chat({ tools, ...(place === 'chat' && { onTurn }) }).send('Go', place === 'send' ? { onTurn } : {})
      .result;
    expect(prompts).toHaveLength(3);
    expect(onTurn.mock.calls).toEqual(expected(prompts, replies));
  });

  test('gets the turns of generateObject and of an adapter', async () => {
    const outputs = ['"a"', '1', 'Hello.'];
    const { model, prompts } = scripted(outputs);
    const onTurn = vi.fn();
    await model.generateObject({ schema: { type: 'integer' }, prompt: 'Go', onTurn });
    await generateText({ model: languageModel(model, { onTurn }), prompt: 'Hi' });
    expect(onTurn.mock.calls).toEqual(expected(prompts, outputs));
  });

  test('gets a turn that is cut off', async () => {
    const onTurn = vi.fn();
    await scripted(['Hello there']).model.chat({ onTurn }).send('Hi', { maxTokens: 5 }).result;
    expect(onTurn.mock.calls).toMatchObject([[{ output: 'Hello' }]]);
  });

  test('fails the run, before any call, if it throws', async () => {
    const onTurn = () => JSON.parse('');
    const { error, calls } = await scripted(replies.slice(1)).model.chat({ tools, onTurn }).send('Go').result;
    expect([error.code, calls]).toEqual(['callback-failed', []]);
  });
});

test('a reply is parsed once, even with stop texts, reasoning and calls', async () => {
  const replies = [`<think>${'Hm. '.repeat(400)}</think>${call('note', { text: 'a' })}`, 'Done.'];
  const feed = vi.spyOn(TurnReader.prototype, 'feed');
  await scripted(replies).model.chat({ tools, stop: 'END' }).send('Go').result;
  expect(feed.mock.calls.join('')).toBe(replies.join(''));
  feed.mockRestore();
});
