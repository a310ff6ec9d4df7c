/** Leaves the model room to show what it means: no value is forced on it, and none is passed on too soon. */
import { SLOT_BITS, VALUE_BITS } from '../../../src/mask/matcher/engine-matcher.js';
import type { DecodingFlags } from '../../../src/run/engine.js';
import type { Caution } from '../decoding.js';
import { MOMENT_BYTES, mayBeMoment } from './moments.js';
import { mayGoOn } from './spelling.js';

export function cautionFor({ refusesNames }: Pick<DecodingFlags, 'refusesNames'>): Caution {
  const askedKinds = VALUE_BITS | (refusesNames ? SLOT_BITS.name : 0);
  return {
    // A value that the model did not choose is a wrong one, and so is one that it had not finished.
    mustAsk: (written, { sinceValue }, { touchedKinds }) =>
      (touchedKinds & askedKinds) !== 0 || mayGoOn(written, sinceValue),

    // A name, a listed value or a moment may yet be swapped for the one that the model meant.
    mayBeRewritten(written, { openKinds, openLength }) {
      if (openKinds & (SLOT_BITS.name | SLOT_BITS.listed)) return true;
      return (
        (openKinds & SLOT_BITS.open) !== 0 && openLength <= MOMENT_BYTES && mayBeMoment(written.slice(-openLength))
      );
    },
  };
}
