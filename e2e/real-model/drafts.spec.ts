import { mockThreads } from '../engine/threads.js';
import { expect, granitePath, test } from './fixtures.js';

test('drafts save steps and change no token, greedy or seeded', async ({ page, site }) => {
  // The engine drafts less where batches are slow. With its clock stopped, a busy machine cannot decide this test.
  mockThreads(site, { worker: 'performance.now = () => 0;' });
  const model = await page.evaluateHandle((url) => window.toolmask.loadModel(url), site.fileUrl(await granitePath()));
  const ask = (options) =>
    model.evaluate(async (model, options) => {
      const { z } = window;
      const input = z.object({ title: z.string(), guests: z.int(), room: z.enum(['library', 'garden hall']) });
      const chat = model.chat({ tools: { add_event: window.toolmask.tool({ description: 'Adds an event.', input }) } });
      const tokens = [];
      const onToken = ({ text }) => tokens.push(text);
      const request = 'Add the event "Spring reading of old sea stories" for 24 guests in the garden hall.';
      const { usage, calls } = await chat.send(request, { ...options, maxTokens: 80, onToken }).result;
      return { tokens, steps: usage.steps, calls: calls.length };
    }, options);

  for (const sampling of [{ temperature: 0 }, { temperature: 1, seed: 1 }, { temperature: 1, seed: 2 }]) {
    const on = await ask({ ...sampling, drafts: true });
    const off = await ask({ ...sampling, drafts: false });
    console.log(`${on.tokens.length} tokens: ${on.steps} steps with drafts, ${off.steps} without.`, sampling);
    expect(on.calls).toBe(1);
    expect(on.tokens).toEqual(off.tokens);
    expect(on.steps).toBeLessThan(off.steps);
  }
});
