export type { EmbedderPrefixes } from './select/by-meaning.js';
export { type RelevantToolsOptions, relevantTools, type SomeTools } from './select/relevant-tools.js';
