import { expect, test, vi } from 'vitest';
import { byteVocabulary } from '../../src/mask/testing/vocabularies.js';
import { chancesOf } from './chances.js';
import { modelOpinion } from './model-opinion.js';

const winner = ({ chances }) => chances.indexOf(Math.max(...chances));

test.each([
  ['a clear lead stands, and the model is not asked', [0.8, 0.1, 0, 0], false, 0, 0],
  ['the model settles a near tie', [0.4, 0.35, 0, 0], false, 1, 1],
  ['the model decides a follow-up', [0.1, 0, 0.2, 0.7], false, 1, 1],
  ['no tool cannot win where a call is required', [0.3, 0, 0.9, 0], true, 0, 0],
])('%s', async (_, scores, mustCall, best, asked) => {
  const ask = vi.fn(async () => [0.001, 0.99, 0.009]);
  const result = await chancesOf(scores, mustCall, ask);
  expect([winner(result), ask.mock.calls.length, result.isFollowUp]).toEqual([best, asked, scores[3] > 0.5]);
  expect(result.chances.reduce((sum, chance) => sum + chance)).toBeCloseTo(1);
});

test("the model's opinion is the probability of each name, and of no call", async () => {
  const { vocabulary } = byteVocabulary({});
  const wishes = { '<c>get(': 0.1, '<c>get_time(': 0.3, '<c>set(': 0.4, '<b>Hi': 0.05, Hello: 0.15 };
  async function after(tokens) {
    const written = String.fromCharCode(...tokens);
    const weights = new Float32Array(vocabulary.size);
    for (const [text, weight] of Object.entries(wishes)) {
      if (text.startsWith(written)) weights[text.charCodeAt(written.length)] += weight;
    }
    return weights.map(Math.log);
  }
  const calls = Object.keys(wishes)
    .slice(0, 3)
    .map((text) => [...new TextEncoder().encode(text)]);
  const opinion = (skipsReasoning) =>
    modelOpinion({ after }, { vocabulary }, { calls, skipsReasoning, contenders: [] });
  const near = (...chances) => chances.map((chance) => expect.closeTo(chance));
  expect(await opinion(false)).toEqual(near(0.1, 0.3, 0.4, 0.2));
  expect(await opinion(true)).toEqual(near(0.125, 0.375, 0.5, 0.5));
});
