import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_TOKEN, Sampler } from './sampler.js';

const PLAIN = { temperature: 1, topK: 0, topP: 1, minP: 0, presencePenalty: 0, frequencyPenalty: 0, repeatPenalty: 1 };

function started(size, settings) {
  const sampler = new Sampler(size);
  sampler.start({ ...PLAIN, seed: 1, ...settings });
  return sampler;
}

/** Each token's chance, worked out the slow and obvious way. */
function chances(logits, allowed, { temperature, topK, topP, minP }) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  let kept = [...logits.keys()].filter((token) => allowed[token]).sort((a, b) => logits[b] - logits[a]);
  const weight = (token, heat = 1) => Math.exp((logits[token] - logits[kept[0]]) / heat);
  kept = kept.slice(0, topK || undefined).filter((token) => weight(token) >= minP);
  const weights = kept.map((token) => weight(token));
  kept = kept.filter((_, place) => place === 0 || sum(weights.slice(0, place)) < topP * sum(weights));
  const total = sum(kept.map((token) => weight(token, temperature)));
  return [...logits.keys()].map((token) => (kept.includes(token) ? weight(token, temperature) / total : 0));
}

test('tokens come as often as the settings and the mask say, and no others come', () => {
  const DRAWS = 3000;
  const settings = fc.record({
    temperature: fc.constantFrom(0.3, 1, 2),
    topK: fc.constantFrom(0, 1, 3, 100),
    topP: fc.constantFrom(0, 0.55, 0.93, 1),
    minP: fc.constantFrom(0, 0.11, 1),
    seed: fc.maxSafeInteger(),
  });
  const row = fc.uniqueArray(fc.integer({ min: -400, max: 400 }), { minLength: 1, maxLength: 70, size: 'max' });
  const property = fc.property(row, settings, fc.integer(), (values, settings, bits) => {
    const logits = Float32Array.from(values, (value) => value / 100);
    const mask = Int32Array.of(bits | 1, ~bits, bits);
    const allowed = values.map((_, token) => (mask[token >> 5] >>> token) & 1);
    const sampler = started(logits.length, settings);
    const counts = values.map(() => 0);
    for (let draw = 0; draw < DRAWS; draw++) counts[sampler.pick(logits, draw, mask)]++;
    for (const [token, chance] of chances(logits, allowed, settings).entries()) {
      const spread = Math.sqrt(DRAWS * chance * (1 - chance));
      expect(Math.abs(counts[token] - DRAWS * chance)).toBeLessThanOrEqual(chance === 0 ? 0 : 5 * spread + 2);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
});

test('a pick follows from the seed and the draw alone', () => {
  const logits = new Float32Array(1000);
  const picks = (seed, draws) =>
    draws.map((draw, _, __, sampler = started(1000, { seed })) => sampler.pick(logits, draw));
  const sampler = started(1000, { seed: 7 });
  expect([3, 1, 2].map((draw) => sampler.pick(logits, draw))).toEqual(picks(7, [3, 1, 2]));
  const bySeed = [0, 1, 2, -1, 2 ** 32, 2 ** 32 + 1].map((seed) => picks(seed, [0, 1, 2]).join());
  expect(new Set(bySeed).size).toBe(bySeed.length);
});

test('a temperature of 0 takes the first of the likeliest, and logits that are no numbers give no token', () => {
  const sampler = started(4, { temperature: 0 });
  expect(sampler.pick(Float32Array.of(1, 5, Number.NaN, 5), 0)).toBe(1);
  expect(sampler.pick(Float32Array.of(1, 5, 3, 4), 0, Int32Array.of(0b0101))).toBe(2);
  expect(sampler.pick(new Float32Array(4).fill(Number.NaN), 0)).toBe(NO_TOKEN);
});

test('penalties lower the tokens that were counted in this turn, and no others', () => {
  const sampler = started(4, {});
  sampler.count(3);
  sampler.start({ ...PLAIN, seed: 1, presencePenalty: 1, frequencyPenalty: 0.5, repeatPenalty: 2, repeatWindow: 64 });
  for (const token of [0, 1, 1]) sampler.count(token);
  const logits = Float32Array.of(8, -8, 8, 8);
  sampler.penalise(logits);
  expect([...logits]).toEqual([2.5, -18, 8, 8]);
});

test('the repeat penalty falls once on each of the last tokens, those of the prompt included', () => {
  const tokens = fc.array(fc.nat(7), { maxLength: 100, size: 'max' });
  const property = fc.property(tokens, tokens, fc.nat(9), (prompt, written, repeatWindow) => {
    const sampler = new Sampler(8);
    sampler.start({ ...PLAIN, seed: 1, repeatPenalty: 2, repeatWindow }, prompt);
    for (const token of written) sampler.count(token);
    const recent = [...prompt, ...written].reverse().slice(0, repeatWindow);
    for (const logit of [8, -8]) {
      const logits = new Float32Array(8).fill(logit);
      sampler.penalise(logits);
      const shrunk = logit > 0 ? 4 : -16;
      expect([...logits]).toEqual([...logits.keys()].map((token) => (recent.includes(token) ? shrunk : logit)));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('where logits up to a ceiling are only estimates, it picks as from exact ones, or not at all', () => {
  const outcomes = new Set();
  const logit = fc.integer({ min: -9, max: 9 });
  const settings = fc.record({
    temperature: fc.constantFrom(0, 1),
    topK: fc.constantFrom(0, 3),
    topP: fc.constantFrom(0.7, 1),
    minP: fc.constantFrom(0, 0.05),
    presencePenalty: fc.constantFrom(0, 5, -5),
  });
  const tokens = fc.array(fc.tuple(logit, logit), { minLength: 1, maxLength: 12 });
  const property = fc.property(tokens, logit, settings, (tokens, ceiling, settings) => {
    const pick = (logits, ceiling) => {
      const sampler = started(tokens.length, settings);
      sampler.count(0);
      sampler.penalise(logits);
      return sampler.pick(logits, 0, undefined, ceiling);
    };
    // No two are equal, since a tie may be broken either way.
    const exact = Float32Array.from(tokens, ([value], index) => value + index / 16);
    const estimates = exact.map((value, index) => (value > ceiling ? value : Math.min(ceiling, tokens[index][1])));
    const picked = pick(estimates, ceiling);
    outcomes.add(picked === NO_TOKEN);
    if (picked !== NO_TOKEN) expect(picked).toBe(pick(exact));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(outcomes.size).toBe(2);
});
