import { expect, test } from './fixtures.js';

test('Granite answers in words once a repeated call has been stopped', async ({ granite }) => {
  const { ran, status, text, calls } = await granite.evaluate(async (model) => {
    let ran = 0;
    const pay = window.toolmask.tool({
      description: 'Pays the open invoice.',
      execute() {
        ran++;
        throw new Error('Pending. Try again.');
      },
    });
    const chat = model.chat({ tools: { pay }, temperature: 0, maxCalls: 1 });
    // Each of these is made to call, so the loop does not depend on the model's mood.
    for (const content of ['Pay the invoice.', null]) {
      await chat.send(content, { toolChoice: 'required', maxTurns: 1 }).result;
    }
    const { status, text, calls } = await chat.send(null, { toolChoice: 'required' }).result;
    return { ran, status, text, calls: calls.map(({ error }) => error?.code) };
  });
  console.log(text);
  expect({ ran, status, calls }).toEqual({ ran: 2, status: 'answered', calls: ['repetition'] });
  expect(text).toMatch(/pay|invoice|pending/i);
});

test('a reply that loops ends long before the context does', async ({ smollm }) => {
  const { code, message, tokens } = await smollm.evaluate(async (model) => {
    const chat = model.chat({ temperature: 0, frequencyPenalty: -2 });
    const { error, usage } = await chat.send('Tell me about the sea.').result;
    return { code: error?.code, message: error?.message, tokens: usage.generatedTokens };
  });
  console.log(tokens, message);
  expect(code).toBe('repetition');
  expect(tokens).toBeLessThan(1500);
});

test('Granite does not carry out a request that was stopped', async ({ granite }) => {
  const sent = await granite.evaluate(async (model) => {
    const sent = [];
    const send_parcel = window.toolmask.tool({
      description: 'Sends a parcel.',
      input: { type: 'object', properties: { to: { type: 'string' } }, required: ['to'] },
      execute: ({ to }) => sent.push(to),
    });
    const chat = model.chat({ tools: { send_parcel }, temperature: 0, maxTokens: 40 });
    for await (const { type } of chat.send('Send a parcel to Olaf')) if (type === 'call-delta') chat.stop();
    await chat.send('Thanks').result;
    chat.messages = [];
    for await (const { type } of chat.send('Send a parcel to Ana')) if (type === 'result') chat.stop();
    await chat.send('Thanks').result;
    return sent;
  });
  expect(sent).toEqual(['Ana']);
});
