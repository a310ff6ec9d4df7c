// A model that was trained on tools, in its own syntax and with its own template.
import { expect, printTranscript, test } from './fixtures.js';

test('Granite makes parallel calls, answers from their results, and waits for approval', async ({ granite }) => {
  const { format, runs, messages } = await granite.evaluate(async (model) => {
    const { tool } = window.toolmask;
    const { z } = window;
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
  });

  printTranscript(messages);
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
