/**
 * Patterns, formats, number ranges and sets of keys are all regular languages, and all take the one form below. That
 * lets the merger intersect and complement them freely, and lets the matcher run any of them from a table.
 *
 * Most are built by `explore`. Its caller describes a `Machine`, whose positions can be any data, and `explore` visits
 * each position that can be reached and numbers it as a state.
 */
import { LIMITS } from '../../limits.js';
import { getOrMake } from '../memo.js';
import { codePointOf, rangeAt } from './ranges.js';

export type Edge<Target = number> = readonly [first: number, last: number, target: Target];

export interface State {
  /** The edges are sorted and disjoint, and hold no surrogates. */
  readonly edges: readonly Edge[];
  readonly accepts: boolean;
}

/**
 * A regular language, as a deterministic automaton over code points that starts in state 0. Acceptance can be reached
 * from every state, so the empty language has none.
 */
export type Language = readonly State[];

/** A deterministic automaton whose states are worked out as they are met. */
export interface Machine<Position> {
  readonly start: Position;
  /** Names a position. Two may share a key only if the same texts are accepted from both. */
  key(position: Position): string | number;
  /** The edges must be sorted and disjoint. */
  edges(position: Position): Iterable<Edge<Position>>;
  accepts(position: Position): boolean;
}

/** The machine's language, or undefined if it takes more than `limit` states. */
export function explore<Position>(
  machine: Machine<Position>,
  limit: number = LIMITS.languageStates,
): Language | undefined {
  const positions = [machine.start];
  const numbers = new Map([[machine.key(machine.start), 0]]);
  const states: State[] = [];
  for (const position of positions) {
    if (positions.length > limit) return undefined;
    const edges: [number, number, number][] = [];
    for (const [first, last, next] of machine.edges(position)) {
      const target = getOrMake(numbers, machine.key(next), () => positions.push(next) - 1);
      const previous = edges.at(-1);
      if (previous?.[2] === target && previous[1] + 1 === first) previous[1] = last;
      else edges.push([first, last, target]);
    }
    states.push({ edges, accepts: machine.accepts(position) });
  }
  return trim(states);
}

/** Drops the states from which acceptance cannot be reached. */
function trim(states: Language): Language {
  const shortest = shortestLengths(states, sourcesOf(states));
  if (!shortest.includes(Infinity)) return states;
  let live = 0;
  const renumbered = shortest.map((length) => (length === Infinity ? -1 : live++));
  return states
    .filter((_, state) => renumbered[state] >= 0)
    .map(({ edges, accepts }) => ({
      edges: edges.filter((edge) => renumbered[edge[2]] >= 0).map(([first, last, to]) => [first, last, renumbered[to]]),
      accepts,
    }));
}

export function matches(language: Language, text: string): boolean {
  let state: State | undefined = language[0];
  for (const character of text) {
    if (!state) return false;
    state = language[rangeAt(state.edges, codePointOf(character))?.[2] ?? -1];
  }
  return state?.accepts ?? false;
}

/** For each state, the fewest and the most characters that lead to acceptance. */
interface Lengths {
  readonly shortest: readonly number[];
  readonly longest: readonly number[];
}

const measured = new WeakMap<Language, Lengths>();

export function lengthsOf(language: Language): Lengths {
  return getOrMake(measured, language, () => {
    const sources = sourcesOf(language);
    return { shortest: shortestLengths(language, sources), longest: longestLengths(language, sources) };
  });
}

/** For each state, the state behind each edge that leads to it. */
function sourcesOf(states: Language): number[][] {
  const sources = states.map((): number[] => []);
  for (let state = 0; state < states.length; state++)
    for (const edge of states[state].edges) sources[edge[2]].push(state);
  return sources;
}

function shortestLengths(states: Language, sources: number[][]): number[] {
  const shortest = states.map(({ accepts }) => (accepts ? 0 : Infinity));
  const queue = [...states.keys()].filter((state) => states[state].accepts);
  for (const state of queue) {
    for (const source of sources[state]) {
      if (shortest[source] !== Infinity) continue;
      shortest[source] = shortest[state] + 1;
      queue.push(source);
    }
  }
  return shortest;
}

/** Settles each state once all its targets are settled. Those that never are can reach a loop. */
function longestLengths(states: Language, sources: number[][]): number[] {
  const longest = states.map(() => Infinity);
  const waiting = states.map(({ edges }) => edges.length);
  const queue = [...states.keys()].filter((state) => waiting[state] === 0);
  for (const state of queue) {
    longest[state] = states[state].edges.reduce((most, edge) => Math.max(most, longest[edge[2]] + 1), 0);
    for (const source of sources[state]) if (--waiting[source] === 0) queue.push(source);
  }
  return longest;
}
