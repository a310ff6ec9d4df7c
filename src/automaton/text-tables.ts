import { isAlphanumeric } from '../mask/characters.js';
import {
  ALL,
  ALL_BUT_WORDS,
  BROAD,
  EDGE_COUNT,
  EDGE_SIZE,
  EDGES,
  JSON_QUOTED,
  LONGEST,
  PARTIAL,
  RAW,
  SHORTEST,
  type TextTable,
  TOTAL,
  UNBOUNDED,
} from '../mask/layout.js';
import { type Language, lengthsOf } from '../schema/language/language.js';
import { SCALARS } from '../schema/language/ranges.js';
import { getOrMake } from '../schema/memo.js';

const SCALAR_COUNT = SCALARS.reduce((count, [first, last]) => count + last - first + 1, 0);
/** Hex digits in both cases are still quick to walk. An alphabet is not. */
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
      const { states, breadth, farthest, hasBroad } = encode(language);
      const isSliced = quoting === JSON_QUOTED && breadth >= ALL_BUT_WORDS;
      const hasKnownExits = quoting !== RAW || followers !== undefined;
      const key =
        hasBroad && hasKnownExits && !isSliced && states.length <= MAX_KEYED_SIZE ? `${use} ${states.join()}` : '';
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

function encode(language: Language): Pick<TextTable, 'states' | 'breadth' | 'farthest'> & { hasBroad: boolean } {
  const { shortest, longest } = lengthsOf(language);
  const offsets: number[] = [];
  let size = 0;
  for (const { edges } of language) {
    offsets.push(size);
    size += EDGES + edges.length * EDGE_SIZE;
  }
  const states = new Int32Array(size);
  let breadth = language[0].accepts ? ALL : ALL_BUT_WORDS;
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
        breadth = Math.min(breadth, first === last && isAlphanumeric(first) ? ALL_BUT_WORDS : TOTAL);
    }
    if (characters < SCALAR_COUNT) breadth = PARTIAL;
    hasBroad ||= characters >= BROAD_CHARACTERS;
    farthest = Math.max(farthest, shortest[state]);
    states[offset + SHORTEST] = shortest[state];
    states[offset + LONGEST] = Math.min(longest[state], UNBOUNDED);
    states[offset + BROAD] = characters >= BROAD_CHARACTERS ? 1 : 0;
    states[offset + EDGE_COUNT] = edges.length;
  }
  return { states, breadth, farthest, hasBroad };
}
