/**
 * Finds which of many things some words name. Being the best match is never enough: words name a thing only if none of
 * them says anything else, or if they hold the whole of one of its names.
 */
import SearchableMap from 'minisearch/SearchableMap';
import { getOrMake } from '../../schema/memo.js';
import type { FieldRequest, Reading } from '../field.js';
import { isSlipFor, MOST_EDITS } from './likeness.js';
import { type Word, wordsOf } from './words.js';

type RoleOf = FieldRequest['roleOf'];

/** A word of the user's that is one of a thing's words. */
export interface Hit {
  readonly written: Word;
  readonly meant: string;
}

export const isEmoji = (word: string): boolean => /^\p{Extended_Pictographic}/u.test(word);

export class NameIndex {
  /** The words of each name of each thing. */
  readonly names: readonly (readonly Word[])[][];
  readonly #things = new SearchableMap<number[]>();

  constructor(names: readonly (readonly string[])[]) {
    this.names = names.map((list) => list.map(wordsOf));
    for (const [thing, list] of this.names.entries()) {
      for (const word of new Set(list.flat().map(({ folded }) => folded))) {
        getOrMake(this.#things, word, () => []).push(thing);
      }
    }
  }

  /** For each thing that has any of the words, which those are. Only a word that may be a name can be a slip. */
  hits(words: readonly Word[], roleOf: RoleOf): Map<number, Hit[]> {
    const hits = new Map<number, Hit[]>();
    const known = new Map<string, string[]>();
    for (const written of words) {
      const { folded } = written;
      const slips = roleOf(folded) === 'name' ? getOrMake(known, folded, () => this.#slipsOf(written)) : [];
      const seen = new Set<number>();
      for (const meant of [folded, ...slips]) {
        for (const thing of this.#things.get(meant) ?? []) {
          if (!seen.has(thing)) getOrMake(hits, thing, () => []).push({ written, meant });
          seen.add(thing);
        }
      }
    }
    return hits;
  }

  /** Whether the hits cover all that counts of one of a thing's names. */
  isWhole(thing: number, hits: readonly Hit[], roleOf: RoleOf): boolean {
    const isHit = (word: Word) => hits.some(({ meant }) => meant === word.folded);
    return this.names[thing].some((name) => {
      const counted = name.filter(({ folded }) => roleOf(folded) !== 'small' && !isEmoji(folded));
      return name.length > 0 && (counted.length > 0 ? counted : name).every(isHit);
    });
  }

  /** The things that the words name equally well. If they name none, those that come near, as `unsure`. */
  match(text: string, roleOf: RoleOf): Reading<number> {
    const words = wordsOf(text);
    // A capital inside the words makes a name even of a small one, as in "Room A".
    const isName = ({ folded, start, isCapitalised }: Word) =>
      roleOf(folded) === 'name' || (roleOf(folded) === 'small' && isCapitalised && start > 0 && /\p{Ll}/u.test(text));
    const needed = words.filter((word) => isName(word) && !isEmoji(word.folded));
    const scored = [...this.hits(words, roleOf)].flatMap(([thing, hits]) => {
      const isWhole = this.isWhole(thing, hits, roleOf);
      const telling = hits.filter((hit) => this.#isTelling(hit, thing, roleOf));
      if (telling.length === 0 && !isWhole) return [];
      const named = hits.filter(({ written }) => needed.includes(written)).length;
      // With no word that is surely a name, "Will" may be a guest or a verb, and "the task" may be "Task list".
      const isPlain = named > 0 || telling.some(({ written }) => written.isCapitalised || isEmoji(written.folded));
      // "Oat milk" is not "Milk", though it holds the whole of that name.
      const isHit = (word?: Word) => hits.some(({ written }) => written === word && roleOf(word.folded) !== 'small');
      const isQualified = words.some(
        (word, at) => needed.includes(word) && !isHit(word) && (isHit(words[at - 1]) || isHit(words[at + 1])),
      );
      const fits = named === needed.length ? isWhole || isPlain : isWhole && named > 0 && !isQualified;
      const exact = telling.filter(({ written, meant }) => written.folded === meant).length;
      const isSame = this.names[thing].some((name) => spelling(name) === spelling(words));
      return { thing, fits, rank: [+fits, telling.length, exact, +isWhole, +isSame] };
    });
    scored.sort((a, b) => compare(b.rank, a.rank));
    const [best] = scored;
    const values = best?.fits ? scored.filter(({ rank }) => compare(rank, best.rank) === 0) : scored;
    return { values: values.map(({ thing }) => thing), unsure: !best?.fits };
  }

  /** A small word tells things apart only where a name starts it with a capital. */
  #isTelling({ meant }: Hit, thing: number, roleOf: RoleOf): boolean {
    return roleOf(meant) !== 'small' || this.names[thing].flat().some((w) => w.folded === meant && w.isCapitalised);
  }

  #slipsOf(written: Word): string[] {
    const { folded } = written;
    const near = [
      ...this.#things.fuzzyGet(folded, MOST_EDITS).keys(),
      ...this.#things.atPrefix(folded.slice(0, 4)).keys(),
    ];
    return [...new Set(near)].filter((meant) => meant !== folded && isSlipFor(written, meant));
  }
}

const spelling = (words: readonly Word[]): string => words.map(({ folded }) => folded).join(' ');

const compare = (a: readonly number[], b: readonly number[]): number =>
  a.map((number, at) => number - b[at]).find((difference) => difference !== 0) ?? 0;
