/**
 * Patterns can take any time to compile or to test, so all those of one job share an allowance. A job is the planning of
 * a set of tools, or the check of one value. Jobs are synchronous, which lets the allowance live here and not be handed
 * down through every stage that may meet a pattern.
 */
import { LIMITS } from '../../limits.js';

export interface Allowance {
  /** The steps that the next pattern may take to compile. */
  compiling: number;
  /** The steps left for testing texts. Once it is below 0, a test has been given up, and its answer was "no". */
  testing: number;
}

const fresh = (): Allowance => ({ compiling: LIMITS.patternWork, testing: LIMITS.patternTestWork });

let shared: Allowance | undefined;

export const currentAllowance = (): Allowance => shared ?? fresh();

/** Runs a job. One that is started within another is a part of it. */
export function withAllowance<Result>(job: (allowance: Allowance) => Result): Result {
  const outer = shared;
  shared ??= fresh();
  try {
    return job(shared);
  } finally {
    shared = outer;
  }
}
