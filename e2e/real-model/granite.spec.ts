// A model that was trained on tools, in its own syntax and with its own template.
import { ModelUnavailableError, realModel } from '../../scripts/models/index.js';
import { expect, test } from '../support/fixtures.js';

let modelPath;
test.beforeAll(async () => {
  test.setTimeout(600_000);
  modelPath = await realModel('Granite-4.0-350M').catch((error) => {
    test.skip(error instanceof ModelUnavailableError, error.message);
    throw error;
  });
});

test('Granite makes parallel calls, answers from their results, and waits for approval', async ({ page, site }) => {
  const { format, runs, messages } = await page.evaluate(async (url) => {
    const { loadModel, tool } = window.toolmask;
    const { z } = window;
    const model = await loadModel(url);
    const chat = model.chat({
      temperature: 0,
      maxTokens: 120,
      tools: {
        get_temperature: tool({
          description: 'Gets the temperature in one city, in celsius.',
          input: z.object({ city: z.string().min(1) }),
          execute: ({ city }) => ({ city, celsius: city === 'Oslo' ? 3 : 21 }),
        }),
        book_flight: tool({ description: 'Books a flight.', input: z.object({ destination: z.string().min(1) }) }),
      },
    });
    const weather = await chat.send('Get the temperature in Zagreb and in Oslo.').result;
    const booking = await chat.send('Book a flight to Zagreb.').result;
    const booked = await chat.answer(chat.pending.id, 'Booked, as QX417.').result;
    return { format: model.info.format, runs: [weather, booking, booked], messages: chat.messages };
  }, site.fileUrl(modelPath));

  for (const { role, content, tool_calls = [] } of messages) {
    console.log(`${role}:`, content ?? '', ...tool_calls.map((call) => call.function.name + call.function.arguments));
  }
  const [weather, booking, booked] = runs;
  expect(format).toBe('hermes');
  expect(weather).toMatchObject({
    status: 'answered',
    calls: [{ input: { city: 'Zagreb' } }, { input: { city: 'Oslo' } }],
    text: expect.stringMatching(/21.*3/s),
  });
  expect(weather.usage.forcedTokens).toBeGreaterThan(0);
  expect(booking).toMatchObject({ status: 'paused', calls: [{ input: { destination: 'Zagreb' } }] });
  expect(booked).toMatchObject({ status: 'answered', text: expect.stringContaining('booked') });
  // The history is written back as the model wrote it, so its own call is in the cache too.
  expect(booked.usage.cachedTokens).toBeGreaterThan(booking.usage.promptTokens);
});
