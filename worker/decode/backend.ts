/** What the decoding loop needs of a model. llama.cpp is one such backend, and the tests' fake model another. */

/** A piece of an image, which the model reads whole, as embeddings. */
export interface Tile {
  /** A hash of the image's bytes. */
  readonly image: string;
  /** Its place among the pieces that the image was cut into. */
  readonly index: number;
  /** How much of the context it takes. */
  readonly tokens: number;
  /** How far it moves the position on. With M-RoPE that is less than its tokens. */
  readonly positions: number;
}

/** A prompt is a list of these: a token's id, or a tile. */
export type Item = number | Tile;

/** Lets pending events run, and then says whether the request was aborted. */
export type ShouldStop = () => Promise<boolean>;

export interface DecodeOptions {
  /** How many tokens at the end get logits. */
  readonly outputs: number;
  readonly shouldStop?: ShouldStop;
  /** Lets a single output be exact only for a shortlist of its likeliest tokens, which is quicker. */
  readonly mayShortlist?: boolean;
}

/** A model that holds one sequence. No call may start before the last has ended. */
export interface Backend {
  /** The most tokens in one call of `decode`. */
  readonly batchSize: number;
  /** A recurrent state sums up all that was read, so it cannot drop tokens. It can only go back to a copy of itself. */
  readonly isRecurrent: boolean;
  /** Whether `shouldStop` can cut a batch short. */
  readonly isInterruptible: boolean;

  /** Gives false if it was stopped. Some of the batch may then be held, and a recurrent state is spoilt. */
  decode(tokens: readonly number[], position: number, options: DecodeOptions): Promise<boolean>;
  decodeTile(tile: Tile, position: number, shouldStop?: ShouldStop): Promise<boolean>;
  /** One output of the last batch. The caller may change it. */
  logits(output: number): Float32Array;
  /** If the last batch made a shortlist, the logit above which all are exact. Those below are only estimates. */
  readonly ceiling?: number;

  /** Drops all from `position` on. Gives false if the model cannot go on from there. */
  truncate(position: number): boolean;
  clear(): void;

  /** The bytes that `saveState` would take. */
  stateSize(): number;
  /** Gives undefined if there is no memory for it. */
  saveState(): Promise<Uint8Array | undefined>;
  restoreState(state: Uint8Array): Promise<boolean>;
  saveRecurrentState(): Promise<Uint8Array>;
  restoreRecurrentState(state: Uint8Array): Promise<boolean>;
}
