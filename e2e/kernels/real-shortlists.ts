// Compares shortlists with whole passes, on a real model that reads a text one token at a time.
import { Likelihood } from '../../worker/decode/likelihood.js';
import { NO_TOKEN, Sampler } from '../../worker/decode/sampler.js';
import { readableBytes } from '../../worker/llama/files.js';
import { LlamaModel } from '../../worker/llama/model.js';
import { createBackend } from '../../worker/load/llama-backend.js';

const SETTINGS = { topK: 40, topP: 0.95, minP: 0.05, repeatPenalty: 1, seed: 1 };

export async function compareShortlists(runtime, modelUrl, text) {
  const bytes = new Uint8Array(await (await fetch(modelUrl)).arrayBuffer());
  const model = await LlamaModel.load(runtime, [readableBytes(bytes)]);
  const { backend } = await createBackend(model, 256, undefined);
  const sampler = new Sampler(model.vocabularySize);
  const outcome = { picks: 0, settled: 0, changed: 0, largestShift: 0 };
  for (const [position, token] of model.tokenize(text).entries()) {
    await backend.decode([token], position, { outputs: 1 });
    const exact = backend.logits(0).slice();
    backend.truncate(position);
    await backend.decode([token], position, { outputs: 1, mayShortlist: true });
    const [logits, ceiling] = [backend.logits(0), backend.ceiling];
    for (const temperature of [0, 0.8]) {
      sampler.start({ ...SETTINGS, temperature });
      const picked = sampler.pick(logits, position, undefined, ceiling);
      outcome.picks++;
      if (ceiling === undefined || picked === NO_TOKEN) continue;
      const shift = new Likelihood(logits).of(picked) - new Likelihood(exact).of(picked);
      outcome.settled++;
      outcome.changed += Number(picked !== sampler.pick(exact, position));
      outcome.largestShift = Math.max(outcome.largestShift, Math.abs(shift));
    }
  }
  return outcome;
}
