/**
 * Compiles a parsed pattern to a deterministic automaton, in the two classic steps.
 *
 * First the tree becomes a nondeterministic automaton, whose states are called places here. A place has edges, which
 * read a character, and skips, which do not. Each term is given the place that follows it and returns its own. Places
 * are filled in only when they are first visited, so `a{1,1000}` unrolls only as far as it is needed.
 *
 * Then `determinise` makes one state of each set of places that the same text can reach. That can take exponential
 * work, so every step is paid for, and the compiler gives up with `BeyondMask` when it has done too much.
 */
import { LAST_CODE_POINT } from '../../mask/characters.js';
import { type Edge, explore, type Language } from '../language/language.js';
import { complement, sharedEdges } from '../language/operations.js';
import type { Ranges } from '../language/ranges.js';
import { getOrMake } from '../memo.js';
import type { Alternatives, Lookaround, Repeat, Term } from './parse-pattern.js';

/** Thrown when a pattern is too large for the mask, or is not regular. */
export class BeyondMask extends Error {}

interface Moves {
  readonly edges?: readonly Edge<Place>[];
  /** The places that can be reached without reading a character. */
  readonly skips?: readonly Place[];
  /** Where in the text the skips hold, if not everywhere. */
  readonly only?: 'start' | 'end';
  readonly accepts?: boolean;
}

/** A state of the nondeterministic automaton. Its moves are worked out on first use, so repeats unroll only as needed. */
class Place {
  readonly id: number;
  private known: Moves | undefined;
  private readonly find: () => Moves;

  constructor(id: number, find: () => Moves) {
    this.id = id;
    this.find = find;
  }

  get moves(): Moves {
    this.known ??= this.find();
    return this.known;
  }
}

const EVERYTHING: Ranges = [[0, LAST_CODE_POINT]];
/** A lookahead that never settles piles one condition on another. */
const MAX_OPEN_LOOKAHEADS = 64;

/** Turns one pattern into a language over the characters that it sees: code points, or UTF-16 units without `u`. */
export class PatternCompiler {
  work = 0;
  private readonly limit: number;
  private places = 0;
  private readonly openLookaheads = new Map<Place, number>();
  private readonly lookaheads = new Map<Lookaround, (next: Place) => Place>();
  private readonly matched: Place;

  /** `limit` is the most work that it may do. */
  constructor(limit: number) {
    this.limit = limit;
    this.matched = this.place(() => ({ edges: this.edgesTo(EVERYTHING, this.matched), accepts: true }));
  }

  /** The texts in which the pattern matches somewhere. Its edges may hold surrogates. */
  search(pattern: Alternatives): Language {
    const match = this.alternatives(pattern, this.matched);
    if (pattern.every(([first]) => first?.kind === 'start')) return this.determinise(match);
    const anywhere: Place = this.place(() => ({ edges: this.edgesTo(EVERYTHING, anywhere), skips: [match] }));
    return this.determinise(anywhere);
  }

  private spend(steps: number): void {
    this.work += steps;
    if (this.work > this.limit) throw new BeyondMask();
  }

  private place(find: () => Moves): Place {
    this.spend(8);
    return new Place(this.places++, find);
  }

  private edgesTo(characters: Ranges, target: Place): Edge<Place>[] {
    return characters.map(([first, last]) => [first, last, target]);
  }

  private alternatives(alternatives: Alternatives, next: Place): Place {
    return this.place(() => ({
      skips: alternatives.map((terms) => terms.reduceRight((rest, term) => this.term(term, rest), next)),
    }));
  }

  private term(term: Term, next: Place): Place {
    switch (term.kind) {
      case 'characters':
        return this.place(() => ({ edges: this.edgesTo(term.ranges, next) }));
      case 'start':
      case 'end':
        return this.place(() => ({ skips: [next], only: term.kind }));
      case 'group':
        return this.alternatives(term.body, next);
      case 'repeat':
        return this.repeat(term, 0, next);
      case 'lookaround':
        if (term.behind) throw new BeyondMask();
        return this.place(() => ({ skips: [getOrMake(this.lookaheads, term, () => this.lookahead(term))(next)] }));
      case 'backreference':
        throw new BeyondMask();
      default:
        return next;
    }
  }

  private repeat(node: Repeat, done: number, next: Place): Place {
    if (done === node.max) return next;
    const here: Place = this.place(() => {
      const again = done >= node.min && node.max === Infinity ? here : this.repeat(node, done + 1, next);
      const once = this.term(node.term, again);
      return { skips: done >= node.min ? [once, next] : [once] };
    });
    return here;
  }

  /** A lookahead is a language that the rest of the text must be in, so it runs beside the rest of the pattern. */
  private lookahead(node: Lookaround): (next: Place) => Place {
    const matching = this.determinise(this.alternatives(node.body, this.matched));
    const language = node.negate ? complement(matching, EVERYTHING) : matching;
    const pairs = new Map<string, Place>();
    const beside = (place: Place, state: number): Place => {
      const { edges, accepts } = language[state];
      // Once the lookahead accepts whatever follows, it need not be followed any further.
      if (
        accepts &&
        edges.length === 1 &&
        edges[0][0] === 0 &&
        edges[0][1] === LAST_CODE_POINT &&
        edges[0][2] === state
      )
        return place;
      return getOrMake(pairs, `${place.id} ${state}`, () => {
        const open = (this.openLookaheads.get(place) ?? 0) + 1;
        if (open > MAX_OPEN_LOOKAHEADS) throw new BeyondMask();
        const pair = this.place(() => ({
          edges: Array.from(sharedEdges(place.moves.edges ?? [], edges), ([first, last, to]) => [
            first,
            last,
            beside(...to),
          ]),
          skips: place.moves.skips?.map((skip) => beside(skip, state)),
          only: place.moves.only,
          accepts: place.moves.accepts && accepts,
        }));
        this.openLookaheads.set(pair, open);
        return pair;
      });
    };
    return (next) => (language.length === 0 ? this.place(() => ({})) : beside(next, 0));
  }

  private determinise(start: Place): Language {
    type Position = { places: Place[]; atStart: boolean };
    const language = explore<Position>({
      start: { places: this.close([start], true, false), atStart: true },
      key: ({ places, atStart }) => `${atStart && places[0] !== this.matched}${places.map(({ id }) => id)}`,
      edges: ({ places }) =>
        this.step(places).map(([first, last, next]) => [first, last, { places: next, atStart: false }]),
      accepts: ({ places, atStart }) => this.close(places, atStart, true).some(({ moves }) => moves.accepts),
    });
    if (!language) throw new BeyondMask();
    return language;
  }

  /** All places that skips lead to. Those that only skip further are left out, so that equal states get equal keys. */
  private close(from: Iterable<Place>, atStart: boolean, atEnd: boolean): Place[] {
    const reached = new Set(from);
    for (const { moves } of reached) {
      this.spend(1);
      if ((moves.only === 'start' && !atStart) || (moves.only === 'end' && !atEnd)) continue;
      for (const skip of moves.skips ?? []) reached.add(skip);
    }
    if (reached.has(this.matched)) return [this.matched];
    return [...reached]
      .filter(({ moves }) => moves.edges?.length || moves.accepts || moves.only === 'end')
      .sort((a, b) => a.id - b.id);
  }

  /** Cuts the characters into stretches that lead to the same places. */
  private step(places: readonly Place[]): Edge<Place[]>[] {
    const edges = places.flatMap(({ moves }) => moves.edges ?? []).sort((a, b) => a[0] - b[0]);
    const cuts = [...new Set(edges.flatMap(([first, last]) => [first, last + 1]))].sort((a, b) => a - b);
    const closed = new Map<string, Place[]>();
    const stretches: Edge<Place[]>[] = [];
    let open: Edge<Place>[] = [];
    for (let index = 0, next = 0; index + 1 < cuts.length; index++) {
      open = open.filter((edge) => edge[1] >= cuts[index]);
      while (edges[next]?.[0] === cuts[index]) open.push(edges[next++]);
      this.spend(open.length);
      if (open.length === 0) continue;
      const targets = open.map((edge) => edge[2]);
      const reached = getOrMake(closed, `${targets.map(({ id }) => id)}`, () => this.close(targets, false, false));
      stretches.push([cuts[index], cuts[index + 1] - 1, reached]);
    }
    return stretches;
  }
}
