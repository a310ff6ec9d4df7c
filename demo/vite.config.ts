import { resolve } from 'node:path';
import { defineConfig } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';

const repository = resolve(import.meta.dirname, '..');
const library = resolve(repository, process.env.TOOLMASK_DIST ?? 'dist');

/** With these the engine can use threads. The site works without them, on one thread. */
const isolation = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses, so that one build works under any path.
  base: './',
  publicDir: resolve(repository, 'public'),
  resolve: {
    alias: [
      { find: /^toolmask$/, replacement: resolve(library, 'index.js') },
      { find: /^toolmask\/core$/, replacement: resolve(library, 'core.js') },
    ],
  },
  build: { outDir: resolve(repository, process.env.TOOLMASK_SITE ?? 'site'), emptyOutDir: true },
  server: { headers: isolation },
  preview: { headers: isolation },
  plugins: [
    VitePWA({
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
      workbox: {
        // Models are not listed: the library keeps them in its own store, which outlives each version of the site.
        globPatterns: ['**/*.{html,css,js,wasm,svg,png}'],
        // Workbox leaves out files over 2 MiB by default, and the engine's wasm is larger.
        maximumFileSizeToCacheInBytes: 64 * 2 ** 20,
        // Routes live in the fragment, so no other address on the host is ours to answer.
        navigateFallback: null,
        clientsClaim: true,
      },
    }),
  ],
});
