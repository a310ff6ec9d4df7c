import type { FieldRequest, Mention } from '../field.js';
import type { Hit } from '../text/name-index.js';
import { between, type Word, wordsOf } from '../text/words.js';
import type { Listing } from './items.js';

/** The most items whose names the model may write for one message. Others it reaches by the user's own words. */
const MOST_MENTIONS = 24;
/** What parts a label such as "Rosa Marić, haircut (Friday)" into names of their own. */
const PARTS = /[,;(]\s*/;

/** The items that share a word with the message, so that the model may write their names as well as the user's words. */
export function mentionsOf<Item>(
  { items, names, index }: Listing<Item>,
  { text, roleOf }: FieldRequest,
): Mention<Item>[] {
  const words = wordsOf(text);
  const telling = words.filter(({ folded }) => roleOf(folded) !== 'small');
  const positions = new Map(words.map((word, at) => [word, at]));
  const once = [...new Map(telling.toReversed().map((word) => [word.folded, word])).values()].reverse();
  const things = index();
  const found = [...things.hits(once, roleOf)].filter(([, hits]) =>
    hits.some(({ written }) => roleOf(written.folded) === 'name'),
  );
  const exact = (hits: readonly Hit[]) => hits.filter(({ written, meant }) => written.folded === meant);
  found.sort(([, a], [, b]) => b.length - a.length || exact(b).length - exact(a).length);

  const named = found.slice(0, MOST_MENTIONS).map(([thing, hits]) => {
    const run = longestRun(hits, telling);
    const said = hits.map(({ written }) => written.folded).filter((word) => roleOf(word) === 'name');
    return { thing, hits, run, said, isWhole: things.isWhole(thing, exact(run), roleOf) };
  });

  return bestNamed(named, words).map(({ thing, hits, run, isWhole }) => {
    const shortestFirst = names[thing]
      .flatMap((name) => name.split(PARTS))
      .map(wordsOf)
      .sort((a, b) => a.length - b.length);
    /** The last word of the mention on one side. "Gas" belongs to it against "Water bill", as "dentist" does against "Call mum". */
    const edge = ({ written, meant }: Hit, step: number): Word => {
      const beside = (all: readonly Word[], at: number): Word | undefined =>
        step < 0 ? all[at - 1] : all.slice(at + 1).find(({ folded }) => roleOf(folded) !== 'small');
      const own = shortestFirst.find((name) => name.some(({ folded }) => folded === meant)) ?? [];
      const neighbour = beside(words, positions.get(written) as number);
      const rival = beside(
        own,
        own.findIndex(({ folded }) => folded === meant),
      );
      if (!neighbour || !rival || hits.some((hit) => hit.meant === rival.folded)) return written;
      // The rest of a label's "11:00" is no rival to the word after "at 11".
      if (isDigits(written) && isDigits(rival) && !isDigits(neighbour)) return written;
      const gap = between(text, written, neighbour).trim();
      const namesAnother = named.some((other) => other.said.includes(neighbour.folded));
      // A proper name's words stand side by side. In "Tom please", capitals show where it ends.
      const isOutside =
        (gap && (rival.isCapitalised || namesAnother || /[\p{Terminal_Punctuation}\p{Math}]/u.test(gap))) ||
        (rival.isCapitalised && written.isCapitalised && !neighbour.isCapitalised);
      return !isOutside && [neighbour, rival].every(({ folded }) => roleOf(folded) === 'name') ? neighbour : written;
    };
    return {
      start: edge(run[0], -1).start,
      end: edge(run[run.length - 1], 1).end,
      value: items[thing],
      spellings: [...names[thing], ...corrected(names[thing], run)],
      unsure: !isWhole,
    };
  });
}

const isDigits = ({ folded }: Word): boolean => /^\d+$/.test(folded);

/** An item with the message's words that are in its name, and whether they make the whole of it. */
interface Named {
  readonly said: readonly string[];
  readonly isWhole: boolean;
}

/**
 * Leaves out an item if another has all of its words and more: "Anna rang, the Schmidt one" does not name Anna Kowalska.
 * A word that is said twice may name both, and one that completes a third item's name says nothing about these two.
 */
function bestNamed<Each extends Named>(named: readonly Each[], words: readonly Word[]): Each[] {
  const isOnce = (word: string) => words.filter(({ folded }) => folded === word).length === 1;
  const isThirds = (word: string, other: Each) =>
    named.some((third) => third !== other && third.isWhole && third.said.includes(word));
  const outdoes = (other: Each, { said }: Each) =>
    said.every((word) => other.said.includes(word) && isOnce(word)) &&
    other.said.some((word) => !said.includes(word) && !isThirds(word, other));
  return named.filter((one) => one.isWhole || !named.some((other) => outdoes(other, one)));
}

/** The most hits that follow one another, with only small words between them. */
function longestRun(hits: readonly Hit[], telling: readonly Word[]): Hit[] {
  const runs: Hit[][] = [];
  for (const [at, hit] of hits.entries()) {
    const follows = at > 0 && telling[telling.indexOf(hit.written) - 1] === hits[at - 1].written;
    if (follows) runs[runs.length - 1].push(hit);
    else runs.push([hit]);
  }
  return runs.reduce((best, run) => (run.length > best.length ? run : best));
}

/** The words of the names that the user misspelt, since a model mends a typo as it copies. */
function corrected(names: readonly string[], run: readonly Hit[]): string[] {
  const slips = run.filter(({ written, meant }) => written.folded !== meant).map(({ meant }) => meant);
  return names.flatMap((name) =>
    wordsOf(name).flatMap(({ start, end, folded }) => (slips.includes(folded) ? name.slice(start, end) : [])),
  );
}
