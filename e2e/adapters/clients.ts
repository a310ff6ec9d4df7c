// What the adapters' browser tests import in the page.
export * as ai from 'ai';
export { default as OpenAI } from 'openai';
export { languageModel } from 'toolmask/ai-sdk';
export { openaiFetch } from 'toolmask/openai';
export { scriptedModel } from 'toolmask/test';
export { z } from 'zod';
