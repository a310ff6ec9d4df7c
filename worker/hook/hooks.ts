import { messageOf } from '../../src/errors.js';
import { holdLifeLock } from '../liveness.js';
import { Candidates, type TokenFilter } from './candidates.js';
import { Decoding } from './decoding.js';
import { glue } from './glue.js';
import { hookTokenizer } from './native-tokenizer.js';
import type { Hook, HookEvent, Lexicon } from './protocol.js';
import { takeSlot } from './table.js';
import { Tokenizer } from './tokenizer.js';

export function post(event: HookEvent): void {
  postMessage(event);
}

/** Takes over llama.cpp's grammar sampler and its tokeniser. Nothing may be thrown into llama.cpp from here. */
export function installHooks(): Hook {
  const { slots, pointerSize } = glue.layout;
  const candidates = new Candidates(glue.buffer, pointerSize);
  const called = { apply: false, accept: false, tokenize: false };
  let model: { lexicon: Lexicon; tokenizer: Tokenizer; mask: Uint32Array; endOnly: TokenFilter };
  let stretches: number[][] = [];
  let decoding: Decoding | undefined;
  let corrected = false;

  function fail(error: unknown): void {
    decoding = undefined;
    post({ verb: 'hook.failed', message: messageOf(error) });
  }

  takeSlot(slots.apply, ['pointer', 'pointer'], (_sampler, array) => {
    called.apply = true;
    try {
      if (candidates.filter(array, decoding ?? model.endOnly)) corrected = true;
    } catch (error) {
      fail(error);
      candidates.filter(array, model.endOnly);
    }
  });

  takeSlot(slots.accept, ['pointer', 'int'], (_sampler, token) => {
    called.accept = true;
    try {
      if (decoding) post({ verb: 'hook.step', step: decoding.step(token, corrected ? 'corrected' : 'free') });
    } catch (error) {
      fail(error);
    }
    corrected = false;
  });

  const native = hookTokenizer(({ stretch, padding }, addSpecial) => {
    called.tokenize = true;
    const { bos, end } = model.lexicon;
    // A turn that forcing alone has finished may fill the context, and llama.cpp need not see it.
    const output = stretch === stretches.length - 1 && decoding && !decoding.isOver ? decoding.tokens : [];
    const tokens = (stretches[stretch] ?? []).concat(output);
    // With a projector, llama.cpp adds the first token by itself.
    const start = stretch === 0 && !addSpecial && bos !== undefined ? 1 : 0;
    return tokens.slice(start).concat(new Array<number>(padding ?? 0).fill(end[0]));
  });

  return {
    holdLifeLock,
    setUp(lexicon) {
      const mask = new Uint32Array(Math.ceil(lexicon.vocabulary.size / 32));
      model = { lexicon, tokenizer: new Tokenizer(native, lexicon.markers), mask, endOnly: only(lexicon.end[0], mask) };
    },
    unproven: () => Object.entries(called).flatMap(([name, wasCalled]) => (wasCalled ? [] : [name])),
    setPrompt(parts) {
      const { bos } = model.lexicon;
      decoding = undefined;
      stretches = parts.map((stretch) => model.tokenizer.prompt(stretch));
      const [first] = stretches;
      if (bos !== undefined && first[0] !== bos) first.unshift(bos);
      return stretches.reduce((sum, tokens) => sum + tokens.length, 0);
    },
    begin(options) {
      decoding = new Decoding(model.lexicon, model.tokenizer, model.mask, options);
    },
  };
}

/** Ends a request that has no turn, or whose turn has failed. */
function only(allowed: number, mask: Uint32Array): TokenFilter {
  return {
    allows: (token) => token === allowed,
    mask() {
      mask.fill(0)[allowed >>> 5] = 1 << (allowed & 31);
      return mask;
    },
  };
}
