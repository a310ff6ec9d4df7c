// Imports every entry point with traps on what a server lacks or must not use, and prints what was touched.
import manifest from 'toolmask/package.json' with { type: 'json' };

const touched = [];
for (const name of ['window', 'self', 'document', 'navigator', 'location', 'Worker', 'fetch', 'indexedDB', 'caches']) {
  Object.defineProperty(globalThis, name, { get: () => void touched.push(name) });
}
const exported = {};
for (const path of Object.keys(manifest.exports).filter((each) => !each.endsWith('.json'))) {
  exported[path] = Object.keys(await import(`toolmask${path.slice(1)}`)).length;
}
console.log(JSON.stringify({ touched, exported }));
