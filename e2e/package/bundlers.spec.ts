// Real installs of other bundlers from the registry. Too slow for every run: `npm run test:bundlers`.
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/paths.js';
import { test } from '../support/fixtures.js';
import { STRICT_CSP } from '../support/server.js';
import { expectMaskedCall } from './expect-call.js';
import { createApp, install, pack, run } from './install.js';
import { expectCallFromViteDev } from './vite-dev.js';

test.use({ isolated: true });

const SOURCES = {
  'the tarball': pack,
  // This installs the last commit, not the working tree.
  'a git URL': async () => `git+${pathToFileURL(ROOT)}`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  test.describe(`installed from ${name}`, () => {
    let app;
    const npx = (...args) => run(app, 'npx', '--no', '--', ...args);

    test.beforeAll(async () => {
      app = await createApp();
      const bundlers = ['vite@8', 'vite7@npm:vite@7', 'webpack@5', 'webpack-cli@6', 'next@16', 'react', 'react-dom'];
      await install(app, await source(app), ...bundlers);
    });
    test.afterAll(() => rm(app, { recursive: true, force: true }));

    for (const vite of ['vite', 'vite7']) {
      test(`${vite}: the dev server`, ({ page }) => expectCallFromViteDev(page, app, join(app, 'node_modules', vite)));
    }

    test.describe('under the strict policy', () => {
      test.use({ csp: STRICT_CSP });

      for (const vite of ['vite', 'vite7']) {
        test(`${vite}: a build under a sub-path`, async ({ page, site, modelUrl }) => {
          await run(app, process.execPath, `node_modules/${vite}/bin/vite.js`, 'build', '--base=/shop/');
          site.mount('/shop/', join(app, 'dist'));
          await expectMaskedCall(page, `${site.origin}/shop/`, modelUrl);
        });
      }

      test('webpack 5', async ({ page, site, modelUrl }) => {
        await npx('webpack', './main.js', '--mode=production', '--output-path=webpack-site');
        await copyFile(join(app, 'index.html'), join(app, 'webpack-site/index.html'));
        site.mount('/shop/', join(app, 'webpack-site'));
        await expectMaskedCall(page, `${site.origin}/shop/`, modelUrl);
      });
    });

    for (const bundler of ['--turbopack', '--webpack']) {
      test(`next build ${bundler}, with a client component`, async ({ page, site, modelUrl }) => {
        await writeFile(join(app, 'next.config.js'), "export default { output: 'export', basePath: '/shop' };");
        await npx('next', 'build', bundler);
        site.mount('/shop/', join(app, 'out'));
        await expectMaskedCall(page, `${site.origin}/shop/`, modelUrl);
      });
    }
  });
}
