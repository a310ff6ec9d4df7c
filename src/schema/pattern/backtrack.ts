/**
 * Tests a text against any pattern, as `RegExp` does, but in bounded time. It backtracks, and remembers each choice that
 * it has tried at each position, so that none is tried twice. That takes linear time for most patterns. Where it does not,
 * as with some backreferences and lookarounds, the allowance runs out.
 */
import type { Allowance } from '../language/allowance.js';
import { codePointOf, rangeAt } from '../language/ranges.js';
import type { Alternatives, Term } from './parse-pattern.js';

/** A term, and what comes after it. Steps are made as they are reached, so repeats unroll only as far as the text goes. */
interface MatchStep {
  readonly id: number;
  readonly term: Term;
  /** Undefined where the match is complete. */
  readonly next: MatchStep | undefined;
  /** In a lookbehind, the text is read from right to left. */
  readonly backward: boolean;
  /** For a repeat, the rounds that are done. */
  readonly rounds: number;
  /** The steps inside a group, a repeat or a lookaround, in the order in which they are tried. */
  inner: (MatchStep | undefined)[] | undefined;
}

/** The positions at which groups start and end. */
type Captures = readonly (number | undefined)[];

/** For each choice and each block of positions, a bit for each position at which it was tried. */
type Tried = Map<number | string, number>;
const BLOCK = 30;

/** What takes memory costs this many steps, so that a step stands for about the same time in every pattern. */
const ALLOCATION = 12;

export function backtrack(pattern: Alternatives, text: string, unicode: boolean, allowance: Allowance): boolean {
  const characters = (unicode ? Array.from(text) : text.split('')).map(codePointOf);
  const blocks = Math.floor(characters.length / BLOCK) + 1;
  const triedInside = new Map<MatchStep, Tried>();
  let steps = 0;

  function stepOf(term: Term, next: MatchStep | undefined, backward: boolean, rounds = 0): MatchStep {
    allowance.testing -= ALLOCATION;
    return { id: steps++, term, next, backward, rounds, inner: undefined };
  }

  const chains = (body: Alternatives, next: MatchStep | undefined, backward: boolean): (MatchStep | undefined)[] =>
    body.map((terms) =>
      (backward ? terms : terms.toReversed()).reduce((rest, term) => stepOf(term, rest, backward), next),
    );

  function innerOf(step: MatchStep): (MatchStep | undefined)[] {
    const { term, next, backward, rounds } = step;
    if (term.kind === 'group') return chains(term.body, next, backward);
    if (term.kind === 'lookaround') return [stepOf({ kind: 'group', body: term.body }, undefined, term.behind)];
    if (term.kind !== 'repeat' || rounds === term.max) return [next];
    const again = rounds >= term.min && term.max === Infinity ? step : stepOf(term, next, backward, rounds + 1);
    const round = stepOf(term.term, again, backward);
    return rounds < term.min ? [round] : term.lazy ? [next, round] : [round, next];
  }

  function isFirstTry(tried: Tried, { id }: MatchStep, position: number, captures: Captures): boolean {
    const block = id * blocks + Math.floor(position / BLOCK);
    const key = captures.length > 0 ? `${block} ${captures}` : block;
    const bits = tried.get(key) ?? 0;
    const bit = 1 << (position % BLOCK);
    tried.set(key, bits | bit);
    allowance.testing -= (bits === 0 ? ALLOCATION / 2 : 1) + 4 * captures.length;
    return (bits & bit) === 0;
  }

  /** The position after a second copy of a group's text, or -1. */
  function skipCopy({ backward }: MatchStep, from: number, to: number, position: number, ignoreCase: boolean): number {
    const start = backward ? position - (to - from) : position;
    const folded = (code = 0): string => String.fromCodePoint(code).toUpperCase();
    if (start < 0 || start + to - from > characters.length) return -1;
    for (let offset = 0; offset < to - from; offset++, allowance.testing -= ignoreCase ? 4 : 1) {
      const [a, b] = [characters[from + offset], characters[start + offset]];
      if (a !== b && !(ignoreCase && folded(a) === folded(b))) return -1;
    }
    return backward ? start : start + to - from;
  }

  /** The captures of the first match from `start`, if there is one. */
  function run(first: MatchStep | undefined, start: number, known: Captures, tried: Tried): Captures | undefined {
    const pending: (MatchStep | number | Captures | undefined)[] = [];
    let step = first;
    let position = start;
    let captures: Captures | undefined = known;
    while (allowance.testing-- > 0) {
      if (position < 0 || captures === undefined) {
        if (pending.length === 0) return undefined;
        captures = pending.pop() as Captures;
        position = pending.pop() as number;
        step = pending.pop() as MatchStep | undefined;
      }
      if (step === undefined) return captures;
      const current: MatchStep = step;
      const { term, backward } = current;
      step = current.next;
      switch (term.kind) {
        case 'characters':
          position = rangeAt(term.ranges, characters[backward ? position - 1 : position])
            ? position + (backward ? -1 : 1)
            : -1;
          break;
        case 'start':
        case 'end':
          if (position !== (term.kind === 'start' ? 0 : characters.length)) position = -1;
          break;
        case 'mark':
        case 'forget': {
          const copy: (number | undefined)[] = captures.slice();
          if (term.kind === 'mark') copy[term.slot] = position;
          else copy.fill(undefined, term.from, term.to);
          captures = copy;
          allowance.testing -= copy.length / 2;
          break;
        }
        case 'backreference': {
          const [from, to] = captures.slice(2 * term.group());
          if (from !== undefined && to !== undefined) position = skipCopy(current, from, to, position, term.ignoreCase);
          break;
        }
        case 'lookaround': {
          current.inner ??= innerOf(current);
          const inside = triedInside.get(current) ?? new Map();
          const found = run(current.inner[0], position, captures, inside);
          // What failed once fails again, but a choice on the way to a match has not failed.
          triedInside.set(current, found && inside.size > 0 ? new Map() : inside);
          captures = !term.negate ? found : found ? undefined : captures;
          allowance.testing -= 3;
          break;
        }
        default: {
          current.inner ??= innerOf(current);
          const { inner } = current;
          if (inner.length > 1 && !isFirstTry(tried, current, position, captures)) position = -1;
          else
            for (let index = inner.length - 1; index > 0; index--, allowance.testing--)
              pending.push(inner[index], position, captures);
          step = inner[0];
        }
      }
    }
  }

  const first = stepOf({ kind: 'group', body: pattern }, undefined, false);
  const tried: Tried = new Map();
  for (let start = 0; start <= characters.length && allowance.testing >= 0; start++)
    if (run(first, start, [], tried)) return true;
  return false;
}
