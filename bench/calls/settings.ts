import type { SendOptions } from 'toolmask';
import type { Case } from './cases.js';
import type { Answer } from './score.js';

/** The same for every configuration. */
export const CONTEXT_SIZE = 4096;
export const MAX_TOKENS = 160;

export interface Variant {
  readonly options?: Pick<SendOptions, 'temperature' | 'constrain' | 'maxRetries'>;
  /** Text that follows the question. */
  readonly ending?: string;
  /** Offers every case's tools at once, through `relevantTools`. */
  readonly selects?: boolean;
}

export type Ask = (testCase: Case, variant: Variant) => Promise<Answer>;
