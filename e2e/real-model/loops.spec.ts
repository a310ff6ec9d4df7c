import { realModel } from '../../scripts/models/index.js';
import { expect, test } from '../engine/fixtures.js';

test('Granite answers in words once a repeated call has been stopped', async ({ page, site }) => {
  const { ran, status, text, calls } = await page.evaluate(
    async (url) => {
      const model = await window.toolmask.loadModel(url);
      let ran = 0;
      const pay = window.toolmask.tool({
        description: 'Pays the open invoice.',
        execute() {
          ran++;
          return 'Pending. Try again.';
        },
      });
      const chat = model.chat({ tools: { pay }, temperature: 0, maxCalls: 1 });
      // Each of these is made to call, so the loop does not depend on the model's mood.
      for (const content of ['Pay the invoice.', null]) {
        await chat.send(content, { toolChoice: 'required', maxTurns: 1 }).result;
      }
      const { status, text, calls } = await chat.send(null, { toolChoice: 'required' }).result;
      return { ran, status, text, calls: calls.map(({ error }) => error?.code) };
    },
    site.fileUrl(await realModel('Granite-4.0-350M')),
  );
  console.log(text);
  expect({ ran, status, calls }).toEqual({ ran: 2, status: 'answered', calls: ['repetition'] });
  expect(text).toMatch(/pay|invoice|pending/i);
});

test('a reply that loops ends long before the context does', async ({ page, site }) => {
  const { code, message, tokens } = await page.evaluate(
    async (url) => {
      const model = await window.toolmask.loadModel(url);
      const chat = model.chat({ temperature: 0, frequencyPenalty: -2 });
      const { error, usage } = await chat.send('Tell me about the sea.').result;
      return { code: error?.code, message: error?.message, tokens: usage.generatedTokens };
    },
    site.fileUrl(await realModel('SmolLM2-135M')),
  );
  console.log(tokens, message);
  expect(code).toBe('repetition');
  expect(tokens).toBeLessThan(1500);
});
