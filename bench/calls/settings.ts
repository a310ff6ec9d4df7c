import type { Case } from './cases.js';
import type { Answer } from './score.js';

/** The same for every configuration. */
export const CONTEXT_SIZE = 4096;
export const MAX_TOKENS = 160;

export type Ask = (testCase: Case, selects: boolean) => Promise<Answer>;
