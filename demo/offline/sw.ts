// The service worker. It keeps the site's files for offline use, and serves them with the headers that threads need.
import { clientsClaim } from 'workbox-core';
import { addPlugins, cleanupOutdatedCaches, type PrecacheEntry, precacheAndRoute } from 'workbox-precaching';
import { ISOLATION_HEADERS } from './isolation-headers.js';

declare const self: EventTarget & { __WB_MANIFEST: PrecacheEntry[]; skipWaiting(): Promise<void> };

addPlugins([
  {
    async handlerWillRespond({ response }) {
      const headers = new Headers(response.headers);
      for (const [name, value] of Object.entries(ISOLATION_HEADERS)) headers.set(name, value);
      return new Response(response.body, { status: response.status, headers });
    },
  },
]);

// No file of the site depends on a query, and links from elsewhere often add one.
precacheAndRoute(self.__WB_MANIFEST, { ignoreURLParametersMatching: [/./] });
cleanupOutdatedCaches();
clientsClaim();

self.addEventListener('message', (event) => {
  if ((event as MessageEvent).data?.type === 'SKIP_WAITING') void self.skipWaiting();
});
