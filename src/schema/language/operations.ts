/** Ways to build and combine regular languages. */
import { LIMITS } from '../../limits.js';
import { getOrMake } from '../memo.js';
import { type Edge, explore, type Language, type State } from './language.js';
import { codePointOf, overlap, type Ranges, rangesOf, SCALARS } from './ranges.js';

/** The texts that are made of any number of these characters. */
export function anyOf(characters: Ranges): Language {
  return [{ edges: overlap(characters, SCALARS).map(([first, last]) => [first, last, 0]), accepts: true }];
}

export const ANY_TEXT: Language = anyOf(SCALARS);

/** Adds to some edges one that leads to `rest` for every character that they lack. */
function completed<Target>(edges: readonly Edge<Target>[], rest: Target, alphabet: Ranges = SCALARS): Edge<Target>[] {
  const all: Edge<Target>[] = [];
  let index = 0;
  for (const [first, last] of alphabet) {
    let next = first;
    for (; index < edges.length && edges[index][0] <= last; index++) {
      if (edges[index][0] > next) all.push([next, edges[index][0] - 1, rest]);
      all.push(edges[index]);
      next = edges[index][1] + 1;
    }
    if (next <= last) all.push([next, last, rest]);
  }
  return all;
}

/** Where the edges of two states overlap, with both targets. */
export function* sharedEdges<A, B>(a: readonly Edge<A>[], b: readonly Edge<B>[]): Generator<Edge<[A, B]>> {
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i][1] < b[j][1] ? i++ : j++) {
    const first = Math.max(a[i][0], b[j][0]);
    const last = Math.min(a[i][1], b[j][1]);
    if (first <= last) yield [first, last, [a[i][2], b[j][2]]];
  }
}

/** The texts that are in both, or undefined if that takes too many states. Either may be large already, as keys are. */
export function intersect(a: Language, b: Language): Language | undefined {
  if (a === ANY_TEXT || b.length === 0) return b;
  if (b === ANY_TEXT || a.length === 0) return a;
  return explore<[number, number]>(
    {
      start: [0, 0],
      key: ([i, j]) => i * b.length + j,
      edges: ([i, j]) => sharedEdges(a[i].edges, b[j].edges),
      accepts: ([i, j]) => a[i].accepts && b[j].accepts,
    },
    LIMITS.languageStates + 2 * (a.length + b.length),
  );
}

export function complement(language: Language, alphabet: Ranges = SCALARS): Language {
  const outside = language.length;
  const machine = {
    start: 0,
    key: (state: number) => state,
    edges: (state: number) => completed(language[state]?.edges ?? [], outside, alphabet),
    accepts: (state: number) => !language[state]?.accepts,
  };
  return explore(machine, Infinity) as Language;
}

/** Every text but these. Each open object needs one, so it is built directly: a trie whose gaps lead to one state. */
export function allBut(texts: Iterable<string>): Language {
  const trie = [{ children: new Map<number, number>(), accepts: true }];
  for (const text of texts) {
    if (!text.isWellFormed()) continue;
    let node = trie[0];
    for (const character of text) {
      node =
        trie[
          getOrMake(node.children, codePointOf(character), () => trie.push({ children: new Map(), accepts: true }) - 1)
        ];
    }
    node.accepts = false;
  }
  if (trie.length === 1 && trie[0].accepts) return ANY_TEXT;
  const outside = trie.length;
  const states = trie.map(({ children, accepts }): State => {
    const edges: Edge[] = [];
    for (const [codePoint, target] of children) edges.push([codePoint, codePoint, target]);
    return { edges: completed(edges.length > 1 ? edges.sort((a, b) => a[0] - b[0]) : edges, outside), accepts };
  });
  states.push({ edges: completed([], outside), accepts: true });
  return states;
}

/** Every text that holds none of these. A state is the longest tail of the text that begins one of them. */
export function avoiding(texts: readonly string[]): Language {
  const characters = rangesOf(texts.join('')).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  const tailOf = (text: string): string =>
    texts.some((whole) => whole.startsWith(text)) || text === '' ? text : tailOf(text.slice(1));
  const machine = {
    start: '',
    key: (tail: string) => tail,
    edges: (tail: string) =>
      completed(
        characters.map((code): Edge<string> => [code, code, tail + String.fromCodePoint(code)]),
        '',
      )
        .filter(([, , longer]) => !texts.some((text) => longer.endsWith(text)))
        .map(([first, last, longer]): Edge<string> => [first, last, tailOf(longer)]),
    accepts: () => true,
  };
  return explore(machine, Infinity) as Language;
}

/** The texts of `language` with at least `min` characters, or undefined if that takes too many states. */
export function atLeast(language: Language, min: number): Language | undefined {
  if (min > LIMITS.languageStates) return undefined;
  return explore<[state: number, length: number]>({
    start: [0, 0],
    key: ([state, length]) => length * language.length + state,
    edges: ([state, length]) =>
      language[state].edges.map(([first, last, to]) => [first, last, [to, Math.min(length + 1, min)]]),
    accepts: ([state, length]) => length === min && language[state].accepts,
  });
}
