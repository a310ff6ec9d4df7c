import { tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';
import { ask, choices, openTaught, TAUGHT } from './taught-chat.js';

for (const [kind, architecture] of [
  ['attention', 'qwen3'],
  ['a hybrid', 'lfm2'],
]) {
  test(`with ${kind}, examples choose the tool, and are read once`, async ({ page, site }) => {
    const url = site.fileUrl(await tinyModel({ architecture }));
    await openTaught(page, url);
    const stopped = await page.evaluate(() => {
      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: ({ done }) => done > 0 && controller.abort() };
      return window
        .newChat()
        .prepare(options)
        .catch(({ code }) => code);
    });
    expect(stopped).toBe('aborted');
    expect(await choices(page)).toEqual(TAUGHT);

    const reasoned = await ask(page, 'rough sea', { thinking: { budget: 4 } });
    expect(reasoned).toMatchObject({ call: { name: 'wind' }, learnt: [] });
    expect(reasoned.call.confidence).toBeGreaterThan(0.9);
    // Whatever is read in order to choose, the conversation stays in the cache, and each token counts as read once.
    const { usage } = await ask(page, 'something else');
    expect(usage.cachedTokens).toBeGreaterThan(usage.promptTokens / 2);
    expect(usage.cachedTokens).toBeLessThan(usage.promptTokens - 2);

    const corrected = await ask(page, 'a storm', { noToolExamples: ['lunch', 'fog'] });
    expect(corrected.learnt).toEqual([1, 0]);

    await page.evaluate(() => window.newChat().prepare({ store: true }));
    await openTaught(page, url);
    expect(await ask(page, 'high water')).toMatchObject({ call: { name: 'tide' }, learnt: [] });
    await page.evaluate(() => window.toolmask.clearPrompts());
    await openTaught(page, url);
    expect((await ask(page, 'high water')).learnt.length).toBeGreaterThan(30);
  });
}
