import { type Edge, explore, type Language } from '../language/language.js';
import { sharedEdges } from '../language/operations.js';
import { type Ranges, SCALARS } from '../language/ranges.js';

/**
 * Rewrites a pattern's language over whole characters, which is what the matcher reads. Without the `u` flag a pattern
 * sees a character above U+FFFF as two surrogates, so each pair of such edges becomes one edge.
 */
export function overScalars(language: Language, unicode: boolean): Language | undefined {
  if (language.length === 0) return language;
  const within = (state: number, ranges: Ranges): Edge[] =>
    Array.from(
      sharedEdges(
        language[state].edges,
        ranges.map(([first, last]): Edge => [first, last, 0]),
      ),
      ([first, last, [to]]) => [first, last, to],
    );
  const astral = (high: number, low: number): number => 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
  function* unitEdges(state: number): Generator<Edge> {
    yield* within(state, [SCALARS[0], [0xe000, 0xffff]]);
    for (const [firstHigh, lastHigh, middle] of within(state, [[0xd800, 0xdbff]])) {
      const lows = within(middle, [[0xdc00, 0xdfff]]);
      if (lows[0]?.[0] === 0xdc00 && lows[0][1] === 0xdfff)
        yield [astral(firstHigh, 0xdc00), astral(lastHigh, 0xdfff), lows[0][2]];
      else
        for (let high = firstHigh; lows.length > 0 && high <= lastHigh; high++)
          for (const [first, last, to] of lows) yield [astral(high, first), astral(high, last), to];
    }
  }
  return explore<number>({
    start: 0,
    key: (state) => state,
    edges: (state) => (unicode ? within(state, SCALARS) : unitEdges(state)),
    accepts: (state) => language[state].accepts,
  });
}
