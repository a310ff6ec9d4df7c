import { expect, test, vi } from 'vitest';
import { Sequence } from './cache/sequence.js';
import { Odds } from './drafts/odds.js';
import { Predictor } from './predictor.js';
import { FakeModel } from './testing/fake-model.js';

test.each([
  [1, true],
  [100, false],
])('where a pass takes 20 ms and a copy of a recurrent state %i, drafts go on: %s', async (copyTime, goOn) => {
  let clock = 0;
  const now = vi.spyOn(performance, 'now').mockImplementation(() => clock);
  const model = new FakeModel({ isRecurrent: true });
  for (const [method, milliseconds] of Object.entries({ decode: 20, saveRecurrentState: copyTime })) {
    const original = model[method].bind(model);
    model[method] = (...values) => {
      clock += milliseconds;
      return original(...values);
    };
  }
  const sequence = new Sequence(model);
  await sequence.append([1], { outputs: 1 });
  const odds = new Odds();
  const predictor = new Predictor(sequence, [1], [], async () => false);
  predictor.onPass = (tokens, milliseconds) => odds.notePass(tokens, milliseconds);
  const turn = [];
  for (let step = 0; step < 20; step++) {
    for (const draft of [[], [3, 4, 5]]) {
      turn.push(2);
      await predictor.after(turn, draft);
      turn.push(...draft);
    }
  }
  now.mockRestore();
  expect(odds.of('key') > odds.breakEven).toBe(goOn);
});
