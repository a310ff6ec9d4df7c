import { expect, it } from 'vitest';
import { createMatcher } from '../../mask/matcher/matcher.js';
import { byteVocabulary } from '../../mask/testing/vocabularies.js';
import { never, scripted } from '../testing/harness.js';

const { vocabulary } = byteVocabulary();

/** How many one-byte tokens of reasoning the mask admits, the opening marker's among them, up to 2,000. */
function reasoningAdmitted({ automaton }) {
  const matcher = createMatcher(automaton, vocabulary);
  for (const byte of new TextEncoder().encode('<think>')) expect(matcher.accept(byte)).toBe(true);
  let tokens = '<think>'.length;
  while (tokens < 2000 && matcher.accept('x'.charCodeAt(0))) tokens++;
  return tokens;
}

it.each([
  [{}, 512],
  [{ maxTokens: 100 }, 50],
  [{ maxTokens: 100, thinking: true }, 2000],
  [{ maxTokens: 100, thinking: { budget: 80 } }, 80],
])('with %j, reasoning may take %i tokens in a chat and for an object', async (options, tokens) => {
  const { model, turns } = scripted(['Hello', '1']);
  await model.chat().send('Hi', options).result;
  await model.generateObject({ schema: { type: 'integer' }, prompt: 'Count', ...options });
  expect(turns.map(reasoningAdmitted)).toEqual([tokens, tokens]);
});

it('leaves the answer half of what a long prompt leaves of the context', async () => {
  const { model, turns, prompts } = scripted(['Hello'], { contextSize: 1000 });
  await model.chat().send('y'.repeat(700)).result;
  expect(reasoningAdmitted(turns[0])).toBe(Math.floor((1000 - prompts[0].length) / 2));
});

it('can be aborted while it measures the room', async () => {
  const { model, engine } = scripted([]);
  engine.countTokens = never;
  expect((await model.chat().send('Hi', { signal: AbortSignal.timeout(5) }).result).status).toBe('aborted');
});
