import type { Case } from './cases.js';
import type { Answer } from './score.js';

/** The same for every configuration. Sampling is greedy. */
export const CONTEXT_SIZE = 2048;
export const MAX_TOKENS = 160;

export type Ask = (testCase: Case) => Promise<Answer>;
