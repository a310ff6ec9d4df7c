import { isAlphanumeric } from '../../mask/characters.js';
import {
  ACCEPTS_ALL,
  ACCEPTS_ALL_BUT_WORDS,
  BROAD,
  COMPLETES_ALL,
  EDGE_COUNT,
  EDGE_SIZE,
  EDGES,
  FLAGS,
  JSON_QUOTED,
  LONGEST,
  RAW,
  REFUSES_SOME,
  SHORTEST,
  TAKES_WORDS,
  type TextTable,
  UNBOUNDED,
} from '../../mask/layout.js';
import { type Edge, type Language, lengthsOf } from '../../schema/language/language.js';
import { sharedEdges } from '../../schema/language/operations.js';
import { SCALARS } from '../../schema/language/ranges.js';
import { getOrMake } from '../../schema/memo.js';

const SCALAR_COUNT = SCALARS.reduce((count, [first, last]) => count + last - first + 1, 0);
/**
 * A state with this many characters is broad. Hex digits in both cases are still quick to walk, and an alphabet is not.
 */
const BROAD_CHARACTERS = 26;
/** A table's content is its key, so a huge one is not worth keeping masks for. */
const MAX_KEYED_SIZE = 1 << 16;

const tables = new WeakMap<Language, Map<string, TextTable>>();

/** A language in the layout that the matcher reads. `followers` are the characters that may come after raw text. */
export function textTable(language: Language, quoting: number, followers?: string): TextTable {
  const use = `${quoting} ${followers}`;
  return getOrMake(
    getOrMake(tables, language, () => new Map<string, TextTable>()),
    use,
    () => {
      const { states, offsets, breadth, farthest, hasBroad } = encode(language);
      const isSliced = quoting === JSON_QUOTED && breadth >= ACCEPTS_ALL_BUT_WORDS;
      const hasKnownExits = quoting !== RAW || followers !== undefined;
      const isPooled = hasBroad && hasKnownExits && !isSliced && states.length <= MAX_KEYED_SIZE;
      if (isPooled) for (const state of wordStates(language)) states[offsets[state] + FLAGS] |= TAKES_WORDS;
      const key = isPooled ? `${use} ${states.join()}` : '';
      return {
        states,
        breadth,
        farthest,
        key,
        followers: Uint8Array.from(followers ?? '', (character) => new TextEncoder().encode(character)[0]),
      };
    },
  );
}

function encode(
  language: Language,
): Pick<TextTable, 'states' | 'breadth' | 'farthest'> & { offsets: number[]; hasBroad: boolean } {
  const { shortest, longest } = lengthsOf(language);
  const offsets: number[] = [];
  let size = 0;
  for (const { edges } of language) {
    offsets.push(size);
    size += EDGES + edges.length * EDGE_SIZE;
  }
  const states = new Int32Array(size);
  let breadth = language[0].accepts ? ACCEPTS_ALL : ACCEPTS_ALL_BUT_WORDS;
  let farthest = 0;
  let hasBroad = false;
  for (let state = 0; state < language.length; state++) {
    const { edges } = language[state];
    const offset = offsets[state];
    let characters = 0;
    for (let index = 0, at = offset + EDGES; index < edges.length; index++) {
      const [first, last, target] = edges[index];
      states[at++] = first;
      states[at++] = last;
      states[at++] = offsets[target];
      characters += last - first + 1;
      if (!language[target].accepts)
        breadth = Math.min(breadth, first === last && isAlphanumeric(first) ? ACCEPTS_ALL_BUT_WORDS : COMPLETES_ALL);
    }
    if (characters < SCALAR_COUNT) breadth = REFUSES_SOME;
    hasBroad ||= characters >= BROAD_CHARACTERS;
    farthest = Math.max(farthest, shortest[state]);
    states[offset + SHORTEST] = shortest[state];
    states[offset + LONGEST] = Math.min(longest[state], UNBOUNDED);
    states[offset + FLAGS] = characters >= BROAD_CHARACTERS ? BROAD : 0;
    states[offset + EDGE_COUNT] = edges.length;
  }
  return { states, offsets, breadth, farthest, hasBroad };
}

const WORD_EDGES: Edge[] = [
  [0x30, 0x39, 0],
  [0x41, 0x5a, 0],
  [0x61, 0x7a, 0],
];
const WORD_CHARACTERS = 62;

/** The states from which any run of ASCII letters and digits can follow: those that cannot reach a state that lacks one. */
function wordStates(language: Language): number[] {
  const sources = language.map((): number[] => []);
  const lacking = new Set<number>();
  for (const [state, { edges }] of language.entries()) {
    let count = 0;
    for (const [first, last, [target]] of sharedEdges(edges, WORD_EDGES)) {
      count += last - first + 1;
      sources[target].push(state);
    }
    if (count < WORD_CHARACTERS) lacking.add(state);
  }
  for (const state of lacking) for (const source of sources[state]) lacking.add(source);
  return [...language.keys()].filter((state) => !lacking.has(state));
}
