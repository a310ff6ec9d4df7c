import { resolve } from 'node:path';
import { defineConfig } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { realModel, realModelPath } from '../scripts/models/real-model.js';
import { localCopy } from './dev/local-copy-plugin.js';
import { ISOLATION_HEADERS } from './offline/isolation-headers.js';

const repository = resolve(import.meta.dirname, '..');
const library = resolve(repository, process.env.TOOLMASK_DIST ?? 'dist');

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses, so that one build works under any path.
  base: './',
  publicDir: resolve(repository, 'public'),
  resolve: {
    alias: [
      { find: /^toolmask$/, replacement: resolve(library, 'index.js') },
      { find: /^toolmask\/(core|fields)$/, replacement: resolve(library, '$1.js') },
    ],
  },
  build: { outDir: resolve(repository, process.env.TOOLMASK_SITE ?? 'site'), emptyOutDir: true },
  server: { headers: ISOLATION_HEADERS },
  preview: { headers: ISOLATION_HEADERS },
  plugins: [
    localCopy(realModelPath('Granite-4.0-350M', 'Q8_0'), (report) => realModel('Granite-4.0-350M', 'Q8_0', report)),
    VitePWA({
      strategies: 'injectManifest',
      srcDir: 'offline',
      filename: 'sw.ts',
      // A new version waits until the user agrees, since a reload would cut off a reply or a download.
      registerType: 'prompt',
      injectRegister: false,
      includeManifestIcons: false,
      manifest: {
        name: 'toolmask demo',
        short_name: 'toolmask',
        description: 'An assistant that runs in your browser and cannot write an invalid tool call.',
        theme_color: '#ffffff',
        background_color: '#f7f7f5',
        icons: [
          { src: 'icon-192.png', sizes: '192x192', type: 'image/png' },
          { src: 'icon-512.png', sizes: '512x512', type: 'image/png' },
          { src: 'icon-512.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
        ],
      },
      injectManifest: {
        // It is registered as a classic script, which every browser can run.
        rollupFormat: 'iife',
        // Models are not listed: the library keeps them in its own store, which outlives each version of the site.
        globPatterns: ['**/*.{html,css,js,wasm,svg,png}'],
        // Workbox leaves out files over 2 MiB by default, and the engine's wasm is larger.
        maximumFileSizeToCacheInBytes: 64 * 2 ** 20,
      },
    }),
  ],
});
