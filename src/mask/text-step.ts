/** Moves through a `TextTable` by one character. */
import { canComplete, INVALID, isPartial, type RangeTest } from './characters.js';
import { EDGE_COUNT, EDGE_SIZE, EDGES, LONGEST, SHORTEST } from './layout.js';

export const NO_STATE = -1;

/** The first edge of `state` that ends at `codePoint` or later. */
function edgeFrom(states: Int32Array, state: number, codePoint: number): number {
  let low = 0;
  let high = states[state + EDGE_COUNT];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (states[state + EDGES + middle * EDGE_SIZE + 1] < codePoint) low = middle + 1;
    else high = middle;
  }
  return state + EDGES + low * EDGE_SIZE;
}

export const edgesEnd = (states: Int32Array, state: number): number =>
  state + EDGES + states[state + EDGE_COUNT] * EDGE_SIZE;

/** Whether the text can be accepted after from `least` to `most` more characters. */
const canFinish = (states: Int32Array, state: number, least: number, most: number): boolean =>
  states[state + SHORTEST] <= most && states[state + LONGEST] >= least;

/** Tests a state's edges for `canComplete`. It stands in for a closure, so that no step allocates. */
class EdgeTest implements RangeTest {
  states: Int32Array = new Int32Array(0);
  state = 0;
  least = 0;
  most = 0;

  takesAny(first: number, last: number): boolean {
    const { states, state } = this;
    const end = edgesEnd(states, state);
    for (let edge = edgeFrom(states, state, first); edge < end && states[edge] <= last; edge += EDGE_SIZE) {
      if (canFinish(states, states[edge + 2], this.least, this.most)) return true;
    }
    return false;
  }
}
const edgeTest = new EdgeTest();

/**
 * The state after a decoded byte, or NO_STATE unless the text can still end within `least` to `most` characters after
 * this one. A partial character leaves the state as it is.
 */
export function step(states: Int32Array, state: number, decoded: number, least: number, most: number): number {
  if (decoded === INVALID) return NO_STATE;
  if (isPartial(decoded)) {
    edgeTest.states = states;
    edgeTest.state = state;
    edgeTest.least = least;
    edgeTest.most = most;
    return canComplete(decoded, edgeTest) ? state : NO_STATE;
  }
  const edge = edgeFrom(states, state, decoded);
  if (edge === edgesEnd(states, state) || states[edge] > decoded) return NO_STATE;
  return canFinish(states, states[edge + 2], least, most) ? states[edge + 2] : NO_STATE;
}
