// What the tests of `pageTools` import in the page.
export { initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';
export { pageTools } from 'toolmask/mcp';
export { scriptedModel } from 'toolmask/test';
