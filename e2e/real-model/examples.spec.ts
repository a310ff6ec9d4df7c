import { expect, test } from './fixtures.js';

const TOOLS = {
  start_timer: {
    description: 'Starts a timer.',
    examples: ['ten minutes for the pasta', 'count down from 30 seconds'],
  },
  cancel_timer: { description: 'Cancels a timer.', examples: ['stop the countdown', "I don't need that timer"] },
  find_recipe: { description: 'Finds a recipe.', examples: ['what can I cook with leeks', 'how do I make pancakes'] },
  // The library has an example of its own that asks for a joke, and must pass it over.
  tell_joke: { description: 'Tells a joke.', examples: [] },
};
const OFFER = [
  { role: 'user', content: 'I have put the eggs on' },
  { role: 'assistant', content: 'Shall I start a timer?' },
];

test('Granite chooses by a few examples', async ({ granite }) => {
  const cases = [
    ['Time the rice for 12 minutes', 'start_timer'],
    ['SCRAP THE TIMER!', 'cancel_timer'],
    ['¿Cómo hago una tortilla?', 'find_recipe'],
    ['Could you tell me a joke?', 'tell_joke'],
    ['Who invented the telescope?', null],
    ['Thank you so much', null],
    ['Yes, go ahead and start it', 'start_timer', OFFER],
    ['yes please', 'start_timer', OFFER],
  ];
  const chosen = await granite.evaluate(
    async (model, { tools, cases }) => {
      const names = [];
      for (const [text, , messages] of cases) {
        const chat = model.chat({ system: 'You help in a kitchen.', tools, messages, temperature: 0, maxTokens: 32 });
        names.push((await chat.send(text).result).calls[0]?.name ?? null);
      }
      return names;
    },
    { tools: TOOLS, cases },
  );
  expect(chosen).toEqual(cases.map(([, tool]) => tool));
});
