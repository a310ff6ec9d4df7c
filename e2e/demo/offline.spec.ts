import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildSite, expect, SUB_PATH, TITLE, test } from './fixtures.js';

test.use({ serviceWorkers: 'allow' });

test('a host with no headers gets threads, and then works offline, under any query', async ({
  demo,
  page,
  context,
}) => {
  // Nothing has been touched yet, so the page reloads by itself.
  await page.waitForFunction(() => crossOriginIsolated);
  await demo.loadDefault();
  // Until then the page is still fetching its date parsers, and leaving it would cancel those requests.
  await demo.readAhead();

  // Offline emulation does not reach every kind of worker, so the hosts go away too.
  await context.setOffline(true);
  await context.unrouteAll();
  demo.server.route('/', (request) => request.destroy());
  const failed = [];
  context.on('requestfailed', (request) => failed.push(request.url()));
  context.on('response', (response) => response.ok() || failed.push(response.url()));

  await page.goto(`${demo.server.origin}${SUB_PATH}?ref=news`);
  await demo.change(`Add ${TITLE}`, 'add_new_task');
  await expect(demo.tasks).toHaveText([TITLE]);
  await demo.go('Models');
  await expect(page.getByRole('region', { name: 'Current model' })).toContainText(/CPU, \d threads/);
  await expect(demo.button('Download (size unknown) LFM2.5 1.2B')).toBeVisible();
  expect(failed).toEqual([]);
});

test('a page that is in use is not reloaded for threads, but offers it', async ({ demo, page, siteFolder }) => {
  // The site at another path has no service worker yet, and gets it only once the user has begun.
  demo.server.mount('/again/', siteFolder);
  let begin;
  const begun = new Promise((resolve) => (begin = resolve));
  const script = await readFile(join(siteFolder, 'sw.js'));
  demo.server.route('/again/sw.js', (_, response) =>
    begun.then(() => response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script)),
  );
  await page.waitForFunction(() => crossOriginIsolated);
  await page.goto(`${demo.server.origin}/again/`);
  await page.getByLabel('New task').pressSequentially('Half a');
  begin();
  await expect(demo.button('Reload')).toBeVisible();
  await expect(page.getByLabel('New task')).toHaveValue('Half a');
  await demo.button('Reload').click();
  await page.waitForFunction(() => crossOriginIsolated);
});

test.describe('with COOP and COEP', () => {
  test.use({ isolated: true });

  test('the site can be installed from under its sub-path', async ({ demo, page, context }) => {
    await demo.installed();
    const browser = await context.newCDPSession(page);
    const { manifest } = await browser.send('Page.getAppManifest');
    expect(manifest).toMatchObject({ startUrl: page.url(), scope: page.url() });
    const { installabilityErrors } = await browser.send('Page.getInstallabilityErrors');
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  });

  test("a new version of the site keeps the model, the tasks, the chat and another tab's schema", async ({
    demo,
    page,
    context,
  }, info) => {
    await demo.loadDefault();
    await demo.change(`Add ${TITLE}`, 'add_new_task');
    await demo.installed();

    const other = await context.newPage();
    await other.goto(`${page.url()}#playground`);
    await other.getByRole('textbox', { name: 'Schema' }).fill('{"type": "integer"}');

    const folder = info.outputPath('site');
    const reword = (code, id) => (id.endsWith('assistant-page.tsx') ? code.replace('New chat', 'Start over') : null);
    await buildSite(folder, [{ name: 'next-version', transform: reword }]);
    demo.server.mount(SUB_PATH, folder);
    await context.unrouteAll();
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await expect(demo.button('Update')).toBeVisible();
    await expect(demo.button('New chat')).toBeVisible();
    await demo.audit();
    await Promise.all([other.waitForEvent('load'), demo.button('Update').click()]);
    await expect(other.getByRole('textbox', { name: 'Schema' })).toHaveValue('{"type": "integer"}');

    await expect(demo.button('Start over')).toBeVisible();
    await expect(demo.log).toContainText(`Added “${TITLE}”`);
    await demo.change(`${TITLE} is done`, 'mark_task_done');
    await expect(page.getByRole('checkbox', { name: TITLE })).toBeChecked();
  });
});
