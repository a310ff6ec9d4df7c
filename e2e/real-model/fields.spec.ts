import { expect, printTranscript, test } from './fixtures.js';

test("Granite takes its arguments from the user's words, asks for the rest, and reads nothing twice", async ({
  granite,
}) => {
  const { ran, runs, messages } = await granite.evaluate(async (model) => {
    const { fields, pick, day, time, quote } = await import('/lib/fields.js');
    const clients = ['Rosa Diaz', 'Chloé Martin'];
    const ran = [];
    const toolFor = (description, members) =>
      window.toolmask.tool({
        description,
        input: fields(members),
        execute: (input) => ran.push(input) && 'ok',
        reply: () => 'Done.',
      });
    const tools = {
      book: toolFor('Books an appointment.', {
        client: pick(() => clients),
        day: day(),
        time: time({ between: ['09:00', '18:00'], ask: 'At what time?' }),
      }),
      cancel: toolFor('Cancels an appointment.', { appointment: pick(() => clients) }),
      get_weather: toolFor('Gets the weather.', { city: quote({ optional: true }), day: day() }),
    };
    const chat = model.chat({ tools, temperature: 0, maxTokens: 120, toolChoice: 'required' });
    const runs = [];
    for (const text of ['Book chloe on 14 March 2031', 'at 4', 'Cancel it', 'Weather for 2 May 2031, please']) {
      clients.push(`Newcomer ${clients.length}`);
      runs.push(await chat.send(text).result);
    }
    return { ran, runs, messages: chat.messages };
  });

  printTranscript(messages);
  expect(runs.map(({ text }) => text)).toEqual(['At what time?', 'Done.', 'Done.', 'Done.']);
  expect(ran).toEqual([
    { client: 'Chloé Martin', day: '2031-03-14', time: '16:00' },
    { appointment: 'Chloé Martin' },
    { day: '2031-05-02' },
  ]);
  expect(runs[1].usage.promptTokens).toBe(0);
  expect(runs[3].usage.cachedTokens).toBeGreaterThanOrEqual(runs[2].usage.promptTokens);
});

for (const hasExamples of [true, false]) {
  test(`a yes or a no that is typed at an approval runs nothing, ${hasExamples ? 'with' : 'without'} examples`, async ({
    granite,
  }) => {
    const outcomes = await granite.evaluate(async (model, hasExamples) => {
      const { fields, pick } = await import('/lib/fields.js');
      const toolFor = (description, examples) => ({
        description,
        ...(hasExamples && { examples }),
        input: fields({ client: pick(['Rosa', 'Tom']) }),
        execute: () => 'ok',
        reply: (_, { client }) => `Done for ${client}.`,
      });
      const tools = {
        cancel_visit: { ...toolFor('Cancels a visit.', ['cancel Anna', "Ben can't make it"]), needsApproval: true },
        book_visit: toolFor('Books a visit.', ['book Anna', 'can you fit Ben in?']),
      };
      const outcomes = [];
      for (const typed of ['Yep, sure', 'ok go ahead', 'Nope', 'Book a visit for Tom']) {
        const chat = model.chat({ tools, temperature: 0, maxTokens: 60 });
        await chat.send('Cancel the visit of Rosa').result;
        const { text } = await chat.send(typed).result;
        outcomes.push(chat.pending ? `${chat.pending.name} ${chat.pending.input.client}?` : text);
      }
      return outcomes;
    }, hasExamples);
    expect(outcomes).toEqual(['cancel_visit Rosa?', 'cancel_visit Rosa?', '', 'Done for Tom.']);
  });
}
