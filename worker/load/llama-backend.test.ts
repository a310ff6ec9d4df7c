/** The prompt cache on llama.cpp itself, in the compat build, with each kind of model. */
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { randomModel } from '../../scripts/models/index.js';
import { PromptCache } from '../decode/cache/prompt-cache.js';
import { Sequence } from '../decode/cache/sequence.js';
import { loadInNode, startInNode } from '../llama/testing/in-node.js';
import { createBackend } from './llama-backend.js';

const END = 2;
const message = (first, length) => [...Array.from({ length }, (_, index) => 300 + ((first * (index + 7)) % 9000)), END];

let runtime;
beforeAll(async () => {
  runtime = await startInNode();
}, 120_000);

/** As a share of the logits' length. Batches of other sizes may round otherwise. A wrong state is off by far more. */
function distance(a, b) {
  const length = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return length(a.map((value, token) => value - b[token])) / length(a);
}

describe.each(['qwen3', 'lfm2', 'gemma3'])('%s', (architecture) => {
  let model;
  beforeAll(async () => {
    model = await loadInNode(runtime, await randomModel({ vocabulary: 'sentencepiece', architecture }));
  }, 120_000);

  async function newCache() {
    const { backend } = await createBackend(model, 256, undefined);
    const sequence = new Sequence(backend);
    const cache = new PromptCache(sequence, { maxBytes: 2 ** 24, endTokens: [END] });
    async function ask(messages, shouldStop = async () => false) {
      const progress = [];
      const onProgress = (tokens) => progress.push(tokens);
      if (!(await cache.read([...messages, 5], { replyStart: [], shouldStop, onProgress }))) return undefined;
      const logits = backend.logits(0).slice();
      for (let reply = 0; reply < 20; reply += 10) await sequence.append(message(reply + 1, 9), { outputs: 1 });
      return { cached: progress[0], logits };
    }
    return { backend, ask };
  }

  test('a chat goes on after other requests, and after an edit, as if it had been read afresh', async () => {
    const { backend, ask } = await newCache();
    expect(backend.isRecurrent).toBe(architecture === 'lfm2');
    const [system, first] = [message(11, 80), message(13, 40)];
    await ask([...system, ...first]);
    // Each of these parts from a parked state at a point that has long left the sliding window.
    for (const [earlier, added] of [
      [[...system, ...first], message(17, 3)],
      [system, message(19, 3)],
    ]) {
      await ask(message(23 + earlier.length, 20));
      const warm = await ask([...earlier, ...added]);
      const cold = await (await newCache()).ask([...earlier, ...added]);
      expect([cold.cached, warm.cached]).toEqual([0, earlier.length]);
      expect(distance(cold.logits, warm.logits)).toBeLessThan(0.01);
      expect(distance(cold.logits, (await ask([...earlier.slice(0, -3), ...added])).logits)).toBeGreaterThan(0.05);
    }
  });

  test('a batch that is stopped midway leaves nothing behind', async ({ onTestFinished }) => {
    // Every look at the clock finds a check due, so the stop comes between two operations of the graph.
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    onTestFinished(() => clock.mockRestore());
    const { ask } = await newCache();
    const [system, added] = [message(11, 30), message(13, 30)];
    await ask(system);
    let checks = 0;
    expect(await ask([...system, ...added], async () => ++checks > 3)).toBeUndefined();
    const warm = await ask([...system, ...added]);
    expect(warm.cached).toBe(system.length);
    expect(distance((await (await newCache()).ask([...system, ...added])).logits, warm.logits)).toBeLessThan(0.01);
  });
});
