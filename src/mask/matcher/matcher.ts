/**
 * The matcher follows a text token by token, and says which tokens may come next.
 *
 * A text can often be read in several ways so far: `{"a": 1` may be in either branch of a union. Each way is a thread,
 * which is an address in the automaton's program, a few registers and a stack (threads.ts and frames.ts). The matcher's
 * whole state is its set of threads.
 *
 * All questions are answered by one walk (walker.ts), which runs the threads down a trie of tokens. `fillMask` walks
 * the trie of the whole vocabulary and marks each token that it reaches. `allows` and `accept` walk a trie that holds
 * only the token in question, and `accept` keeps the threads that come out at its end.
 *
 * This code runs for every token that a model writes, so it keeps its state in typed arrays and passes registers as
 * plain arguments. Nothing in it may allocate once those arrays have grown.
 */
import { ToolmaskError } from '../../errors.js';
import type { Automaton } from '../layout.js';
import { layPath, pathTrie } from '../vocabulary/small-tries.js';
import { ROOT, SPECIAL_ROOT, setBits, type Trie } from '../vocabulary/trie.js';
import { END_TOKEN, ORDINARY_TOKEN, SPECIAL_TOKEN, tokenBytes, type Vocabulary } from '../vocabulary/vocabulary.js';
import { BASE_FRAME, Frames } from './frames.js';
import { FRAME, THREAD_SIZE, Threads } from './threads.js';
import { Walker } from './walker.js';

/** Follows one text, token by token. None of its methods allocates once it is warm. */
export interface Matcher {
  /** Sets bit `id & 31` of word `id >>> 5` for each allowed token, and clears the rest. */
  fillMask(mask: Uint32Array): void;
  /** An end token is allowed exactly when the text is complete, and nothing after it. */
  allows(id: number): boolean;
  /** Returns false, and changes nothing, if the token is not allowed. */
  accept(id: number): boolean;
  /** Goes back to the start of the text. */
  reset(): void;
}

/**
 * Makes a matcher, which tells a sampler the tokens that keep a text within an automaton.
 *
 * @example
 * const matcher = createMatcher(compileSchema(schema).automaton, vocabulary);
 * const mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
 * matcher.fillMask(mask);
 * matcher.accept(sample(logits, mask));
 */
export function createMatcher(automaton: Automaton, vocabulary: Vocabulary): Matcher {
  if (!automaton?.code || !vocabulary?.trie) {
    throw new ToolmaskError(
      'invalid-option',
      'Pass the `automaton` of a compiled schema or a turn, then the result of createVocabulary.',
    );
  }
  return new TokenMatcher(automaton, vocabulary);
}

/** @internal */
export class TokenMatcher implements Matcher {
  protected readonly automaton: Automaton;
  protected readonly vocabulary: Vocabulary;
  protected readonly frames = new Frames();
  protected threads = new Threads(this.frames);
  /** Where a walk puts the threads that get past a token. It and `threads` change places when the token is accepted. */
  protected survivors = new Threads(this.frames);
  /** The trie that holds the one token being tested. */
  protected readonly path: Trie;
  protected readonly pathWalker: Walker;
  protected readonly trieWalker: Walker;
  /** The control tokens that pass through open text, as a list and as a set. */
  private readonly passing: Int32Array;
  private readonly passingSet: ReadonlySet<number>;

  constructor(automaton: Automaton, vocabulary: Vocabulary) {
    this.automaton = automaton;
    this.vocabulary = vocabulary;
    this.path = pathTrie(vocabulary.longestToken);
    this.pathWalker = new Walker(automaton, this.path, this.frames);
    this.trieWalker = new Walker(automaton, vocabulary.trie, this.frames, vocabulary);
    const isExcepted = (id: number) =>
      automaton.openExcept.includes(new TextDecoder().decode(tokenBytes(vocabulary, id)));
    const special = automaton.open ? vocabulary.special : new Int32Array(0);
    this.passing = automaton.openExcept.length > 0 ? special.filter((id) => !isExcepted(id)) : special;
    this.passingSet = new Set(this.passing);
    this.reset();
  }

  reset(): void {
    this.frames.reset();
    this.threads.end = 0;
    this.threads.add(this.automaton.start, BASE_FRAME, 0, 0, 0, 0);
    this.pathWalker.acceptedTokens = this.trieWalker.acceptedTokens = 0;
  }

  fillMask(mask: Uint32Array): void {
    const { size, end } = this.vocabulary;
    // The tag, unlike `instanceof`, also knows an array from another realm.
    const kind: string = mask?.[Symbol.toStringTag];
    if ((kind !== 'Uint32Array' && kind !== 'Int32Array') || mask.length * 32 < size) {
      throw new ToolmaskError(
        'invalid-option',
        `Pass a Uint32Array of at least ${Math.ceil(size / 32)} words as the mask.`,
      );
    }
    this.trieWalker.fill(this.threads, mask);
    if (!this.trieWalker.complete) {
      for (let index = 0; index < end.length; index++) mask[end[index] >>> 5] &= ~(1 << end[index]);
      return;
    }
    setBits(mask, end, 0, end.length);
    setBits(mask, this.passing, 0, this.passing.length);
  }

  allows(id: number): boolean {
    const top = this.frames.top;
    const allowed = this.read(id);
    this.frames.top = top;
    return allowed;
  }

  accept(id: number): boolean {
    const { frames } = this;
    const top = frames.top;
    if (!this.read(id)) {
      frames.top = top;
      return false;
    }
    this.trieWalker.acceptedTokens = ++this.pathWalker.acceptedTokens;
    if (!this.passesThrough(id)) this.keepSurvivors();
    return true;
  }

  protected keepSurvivors(): void {
    const { threads, survivors } = this;
    this.threads = survivors;
    this.survivors = threads;
    this.frames.collect(survivors.data, FRAME, survivors.end, THREAD_SIZE);
  }

  /** Leaves in `survivors` the threads after the token, and says whether it is allowed. */
  private read(id: number): boolean {
    const { kinds, spellings } = this.vocabulary;
    if (typeof id !== 'number') return false;
    const kind = kinds[id];
    if (kind === END_TOKEN || this.passesThrough(id)) {
      layPath(this.path, ROOT, spellings.bytes, 0, 0);
      this.pathWalker.advance(this.threads, this.survivors);
      return this.pathWalker.complete;
    }
    if (kind !== ORDINARY_TOKEN && kind !== SPECIAL_TOKEN) return false;
    layPath(
      this.path,
      kind === SPECIAL_TOKEN ? SPECIAL_ROOT : ROOT,
      spellings.bytes,
      spellings.offsets[id],
      spellings.offsets[id + 1],
    );
    this.pathWalker.advance(this.threads, this.survivors);
    return this.survivors.end > 0;
  }

  /** Open text takes any control token between two characters, and goes on as before. */
  private passesThrough(id: number): boolean {
    return this.vocabulary.kinds[id] === SPECIAL_TOKEN && this.passingSet.has(id);
  }
}
