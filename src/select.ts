export { type RelevantToolsOptions, relevantTools } from './select/relevant-tools.js';
