import { buildSite, expect, REPLY, SUB_PATH, TITLE, test } from './demo/fixtures.js';

for (const isolated of [true, false]) {
  test.describe(isolated ? 'with COOP and COEP' : 'without COOP and COEP', () => {
    test.use({ isolated });

    test('offline, a reload loads the model and completes a call with no failed request', async ({
      demo,
      page,
      context,
    }) => {
      await demo.loadDefault();
      await demo.installed();

      // Offline emulation does not reach every kind of worker, so the hosts go away too.
      await context.setOffline(true);
      await context.unrouteAll();
      demo.server.route('/', (request) => request.destroy());
      const failed = [];
      context.on('requestfailed', (request) => failed.push(request.url()));
      context.on('response', (response) => response.ok() || failed.push(response.url()));

      await page.reload();
      await demo.send('Add something', 'add_task');
      await expect(demo.log).toContainText(REPLY);
      await expect(demo.tasks).toHaveText([TITLE]);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(isolated);
      await demo.go('Models');
      await expect(page.getByText('limited to one thread')).toBeVisible({ visible: !isolated });
      await expect(demo.button('Download (size unknown) LFM2.5 1.2B')).toBeVisible();
      expect(failed).toEqual([]);
    });
  });
}

test('the site can be installed from under its sub-path', async ({ demo, page, context }) => {
  await demo.installed();
  const browser = await context.newCDPSession(page);
  const { manifest } = await browser.send('Page.getAppManifest');
  expect(manifest).toMatchObject({ startUrl: page.url(), scope: page.url() });
  const { installabilityErrors } = await browser.send('Page.getInstallabilityErrors');
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
});

test('a new version of the site keeps the model, the tasks and the chat', async ({ demo, page, context }, info) => {
  await demo.loadDefault();
  await demo.send('Add something', 'add_task');
  await demo.replied();
  await demo.installed();

  const folder = info.outputPath('site');
  const reword = (code, id) => (id.endsWith('assistant-page.tsx') ? code.replace('New chat', 'Start over') : null);
  await buildSite(folder, [{ name: 'next-version', transform: reword }]);
  demo.server.mount(SUB_PATH, folder);
  await context.unrouteAll();
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await expect(demo.button('Update')).toBeVisible();
  await expect(demo.button('New chat')).toBeVisible();
  await demo.audit();
  await demo.button('Update').click();

  await expect(demo.button('Start over')).toBeVisible();
  await expect(demo.log).toContainText(REPLY);
  await demo.send('It is done', 'complete_task');
  await expect(page.getByRole('checkbox', { name: TITLE })).toBeChecked();
});
