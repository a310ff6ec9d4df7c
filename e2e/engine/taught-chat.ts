import type { Page } from '@playwright/test';

/** Random weights give a text features that are noise, but its own. So a chat that has learnt knows its very examples. */
export const TAUGHT = { 'high water': 'tide', 'a storm': 'wind', 'rough sea': 'wind', lunch: undefined };

/** In the page: loads a model, and gives `newChat`, and `ask`, which gives the first call and the run's events. */
export async function openTaught(page: Page, url: string, options = {}): Promise<void> {
  await page.evaluate(
    async ({ url, options }) => {
      await window.model?.dispose();
      window.model = await window.toolmask.loadModel(url, { contextSize: 1024, ...options });
      const tools = { tide: { examples: ['high water'] }, wind: { examples: ['a storm', 'rough sea'] } };
      const settings = { tools, noToolExamples: ['lunch'], maxCalls: 1, maxTokens: 60, temperature: 0 };
      window.newChat = (more) => window.model.chat({ ...settings, thinking: false, ...more });
      window.ask = async (text, more) => {
        const run = window.newChat(more).send(text);
        const events = await Array.fromAsync(run);
        const { calls, usage } = await run.result;
        const learnt = events.filter(({ learning }) => learning).map(({ done, total }) => total - done);
        return { call: calls[0], usage, learnt, types: events.map(({ type }) => type) };
      };
    },
    { url, options },
  );
}

export const ask = (page: Page, text: string, more = {}) =>
  page.evaluate(([text, more]) => window.ask(text, more), [text, more]);

/** The tool that is called for each of `TAUGHT`'s messages. */
export async function choices(page: Page) {
  const chosen = {};
  for (const text of Object.keys(TAUGHT)) chosen[text] = (await ask(page, text)).call?.name;
  return chosen;
}
