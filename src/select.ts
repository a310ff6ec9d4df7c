export { type RelevantToolsOptions, relevantTools, type SomeTools } from './select/relevant-tools.js';
