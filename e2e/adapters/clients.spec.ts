import { join } from 'node:path';
import { SAMPLES, standInSource } from '../../src/formats/testing/samples.js';
import { expect, test } from '../support/fixtures.js';

test.beforeEach(async ({ page, site }) => {
  const url = await site.moduleUrl(join(import.meta.dirname, 'clients.ts'));
  await page.evaluate(async (url) => {
    window.clients = await import(url);
  }, url);
});

test.describe('the AI SDK on a scripted model', () => {
  for (const method of ['generateText', 'streamText']) {
    test(`${method} makes a tool round trip, with reasoning, a failed tool and usage`, async ({ page }) => {
      const seen = await page.evaluate(async (method) => {
        const { ai, z, languageModel, scriptedModel } = window.clients;
        const calls = ['North', 'Nowhere'].map((port) => ({ name: 'tide', input: { port } }));
        const model = scriptedModel([{ reasoning: 'Look it up.', text: 'One sec.', calls }, 'It is high.']);
        const execute = ({ port }) => (port === 'North' ? { metres: 1.5 } : Promise.reject(new Error('No such port')));
        const result = await ai[method]({
          model: languageModel(model),
          instructions: 'Be brief.',
          prompt: 'Tide?',
          tools: {
            tide: ai.tool({ description: 'Gets the tide.', inputSchema: z.object({ port: z.string() }), execute }),
          },
          stopWhen: ai.stepCountIs(3),
          temperature: 0.2,
          topK: 5,
        });
        const steps = (await result.steps).map(({ text, reasoningText, finishReason, toolCalls, usage, warnings }) => ({
          text,
          reasoningText,
          finishReason,
          inputs: toolCalls.map(({ input }) => input.port),
          usage,
          warnings,
        }));
        return { steps, requests: model.requests };
      }, method);

      expect(seen.steps).toMatchObject([
        { text: 'One sec.', reasoningText: 'Look it up.', finishReason: 'tool-calls', inputs: ['North', 'Nowhere'] },
        {
          text: 'It is high.',
          finishReason: 'stop',
          usage: { inputTokens: seen.requests[1].prompt.length, outputTokens: 11 },
        },
      ]);
      expect(seen.steps[0].warnings).toEqual([]);
      expect(seen.requests[1]).toMatchObject({ temperature: 0.2, topK: 5 });
      expect(seen.requests[1].prompt).toMatch(
        /Gets the tide.*Be brief.*Tide\?.*North.*\{"metres":1\.5\}.*No such port/s,
      );
    });
  }

  test('streams structured output, after a tool call too', async ({ page }) => {
    const seen = await page.evaluate(async () => {
      const { ai, z, languageModel, scriptedModel } = window.clients;
      const model = scriptedModel([
        { calls: [{ name: 'moon' }] },
        'It is full.',
        { object: { phase: 'full moon', day: 14 } },
      ]);
      const result = ai.streamText({
        model: languageModel(model),
        prompt: 'Moon?',
        tools: { moon: ai.tool({ inputSchema: z.object({}), execute: () => 'full' }) },
        stopWhen: ai.stepCountIs(3),
        output: ai.Output.object({ schema: z.object({ phase: z.string(), day: z.int() }) }),
      });
      return { partials: await Array.fromAsync(result.partialOutputStream), output: await result.output };
    });
    expect(seen.output).toEqual({ phase: 'full moon', day: 14 });
    expect(seen.partials).toContainEqual({ phase: 'full' });
  });

  test('runs no call that was cut off', async ({ page }) => {
    const seen = await page.evaluate(async () => {
      const { ai, z, languageModel, scriptedModel } = window.clients;
      const model = languageModel(scriptedModel([{ calls: [{ name: 'moon' }, { name: 'moon' }] }]));
      const tools = { moon: ai.tool({ inputSchema: z.object({}), execute: () => 'full' }) };
      const { finishReason, toolCalls, text } = await ai.generateText({
        model,
        prompt: 'Moon?',
        tools,
        maxOutputTokens: 90,
      });
      return { finishReason, toolCalls, text };
    });
    expect(seen).toEqual({ finishReason: 'length', toolCalls: [], text: '' });
  });

  test('aborts, reports faults with their code, and works afterwards', async ({ page }) => {
    const seen = await page.evaluate(async () => {
      const { ai, languageModel, scriptedModel } = window.clients;
      const endless = 'word '.repeat(100_000);
      const model = languageModel(scriptedModel([endless, endless, 'ready'], { delay: 5 }));
      const controller = new AbortController();
      const types = [];
      for await (const { type } of ai.streamText({ model, prompt: 'Go', abortSignal: controller.signal }).fullStream) {
        types.push(type);
        if (type === 'text-delta') controller.abort();
      }
      const timedOut = await ai
        .generateText({ model, prompt: 'Go', abortSignal: AbortSignal.timeout(200) })
        .catch((error) => error.name);
      const { text } = await ai.generateText({ model, prompt: 'Go' });

      const faults = [];
      await ai.streamText({ model, prompt: 'Go', onError: ({ error }) => faults.push(error.code) }).consumeStream();
      const pdf = { type: 'file', data: new Uint8Array(1), mediaType: 'application/pdf' };
      await ai
        .generateText({ model, messages: [{ role: 'user', content: [pdf] }] })
        .catch((error) => faults.push(error.code));
      return { last: types.at(-1), timedOut, text, faults };
    });
    expect(seen).toEqual({
      last: 'abort',
      timedOut: 'TimeoutError',
      text: 'ready',
      faults: ['engine-failed', 'unsupported-content'],
    });
  });
});

// Random weights want only noise, so a valid call or object is the mask's work.
test.describe('on the real engine', () => {
  const PORTS = ['North', 'South'];

  test('the AI SDK gets a masked call, and then a masked object', async ({ page, modelUrl }) => {
    // Noise may go on calling until its tokens run out, and the SDK has no limit to give. This format has one call a turn.
    const template = standInSource(SAMPLES.find(({ name }) => name === 'llama-3').signs);
    const seen = await page.evaluate(
      async ({ url, template, ports }) => {
        const model = await window.toolmask.loadModel(url, { template });
        const { ai, z, languageModel } = window.clients;
        const ran = [];
        const result = ai.streamText({
          model: languageModel(model, { maxRetries: 0 }),
          prompt: 'Tide?',
          tools: {
            tide: ai.tool({ inputSchema: z.object({ port: z.enum(ports) }), execute: (input) => ran.push(input) }),
          },
          prepareStep: ({ stepNumber }) => ({ toolChoice: stepNumber === 0 ? 'required' : 'none' }),
          stopWhen: ai.stepCountIs(2),
          output: ai.Output.object({ schema: z.object({ high: z.boolean() }) }),
          reasoning: 'none',
          maxOutputTokens: 600,
          seed: 1,
        });
        return {
          output: await result.output,
          ran,
          cached: (await result.steps)[1].usage.inputTokenDetails.cacheReadTokens,
        };
      },
      { url: modelUrl, template, ports: PORTS },
    );
    expect(seen.ran.length).toBeGreaterThan(0);
    for (const input of seen.ran) expect(PORTS.map((port) => ({ port }))).toContainEqual(input);
    expect(seen.output).toEqual({ high: expect.any(Boolean) });
    expect(seen.cached).toBeGreaterThan(0);
  });

  test('a long result is shortened to fit, by the real count of its tokens', async ({ page, modelUrl }) => {
    const { usage, warnings, size } = await page.evaluate(async (url) => {
      const { OpenAI, openaiFetch } = window.clients;
      const model = window.toolmask.loadModel(url, { contextSize: 1024 });
      const client = new OpenAI({ fetch: openaiFetch(model), apiKey: 'unused', dangerouslyAllowBrowser: true });
      const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, title: `Čakovec 🧭 ${id}` }));
      const messages = [
        { role: 'user', content: 'List them.' },
        { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: { name: 'rows', arguments: '{}' } }] },
        { role: 'tool', tool_call_id: 'a', content: JSON.stringify(rows) },
      ];
      const completion = await client.chat.completions.create({ model: 'local', messages, max_tokens: 2 });
      return { ...completion, size: (await model).info.contextSize };
    }, modelUrl);
    expect(warnings).toEqual([expect.stringContaining('"rows"')]);
    expect(usage.prompt_tokens / size).toBeGreaterThan(0.5);
    expect(usage.prompt_tokens / size).toBeLessThan(0.75);
  });

  test('the OpenAI client gets a masked call, and then a masked object', async ({ page, modelUrl }) => {
    const { first, second } = await page.evaluate(
      async ({ url, ports }) => {
        const model = await window.toolmask.loadModel(url);
        const { OpenAI, openaiFetch } = window.clients;
        const fetch = openaiFetch(model, { maxRetries: 0 });
        const { completions } = new OpenAI({ fetch, apiKey: 'unused', dangerouslyAllowBrowser: true }).chat;
        const objectWith = (key, schema) => ({ type: 'object', properties: { [key]: schema }, required: [key] });
        const tools = [
          { type: 'function', function: { name: 'tide', parameters: objectWith('port', { enum: ports }) } },
        ];
        const messages = [{ role: 'user', content: 'Tide?' }];
        const common = { model: 'local', messages, tools, reasoning_effort: 'none', max_tokens: 200, seed: 1 };

        const stream = completions.stream({ ...common, tool_choice: 'required', parallel_tool_calls: false });
        const [first] = (await stream.finalChatCompletion()).choices;
        messages.push(first.message, { role: 'tool', tool_call_id: first.message.tool_calls[0].id, content: 'high' });
        const json_schema = { name: 'tide', schema: objectWith('high', { type: 'boolean' }) };
        const response = await completions.create({
          ...common,
          tool_choice: 'none',
          response_format: { type: 'json_schema', json_schema },
        });
        return { first, second: response.choices[0] };
      },
      { url: modelUrl, ports: PORTS },
    );
    expect(first).toMatchObject({
      finish_reason: 'tool_calls',
      message: { tool_calls: [{ function: { name: 'tide' } }] },
    });
    expect(PORTS.map((port) => ({ port }))).toContainEqual(JSON.parse(first.message.tool_calls[0].function.arguments));
    expect(second.finish_reason).toBe('stop');
    expect(JSON.parse(second.message.content)).toEqual({ high: expect.any(Boolean) });
  });
});
