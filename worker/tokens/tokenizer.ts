import type { PromptPart } from '../../src/template/messages.js';

/** llama.cpp's tokeniser. It picks out user-defined tokens always, and control tokens if asked to. */
type NativeTokenize = (text: string, parseControl: boolean) => number[];

/** SentencePiece puts a space before any text. Text that follows this, which merges with nothing, gets none. */
const SENTINEL = '\u0001';

/** llama.cpp's time grows with the square of a text's markers, so it gets a long prompt in chunks that start at one. */
const CHUNK_LENGTH = 2048;

interface Span {
  readonly start: number;
  readonly end: number;
}

/** Tokenises as llama.cpp does, except that a marker spelled by users' text stays text. */
export class Tokenizer {
  readonly #native: NativeTokenize;
  readonly #markers: ReadonlyMap<string, number>;
  readonly #markerPattern: RegExp;

  constructor(native: NativeTokenize, markers: ReadonlyMap<string, number>) {
    this.#native = native;
    this.#markers = markers;
    const longestFirst = [...markers.keys()].sort((a, b) => b.length - a.length);
    const alternatives = longestFirst.map((marker) => marker.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#markerPattern = new RegExp(alternatives.join('|') || '(?!)', 'g');
  }

  prompt(parts: readonly PromptPart[]): number[] {
    const text = parts.map((part) => part.text).join('');
    const pieces: number[][] = [];
    let done = 0;
    for (const { start, end } of this.#gapsBetweenTrueMarkers(parts)) {
      const gap = text.slice(start, end);
      if (gap.search(this.#markerPattern) >= 0) {
        pieces.push(this.#native(text.slice(done, start), true), this.#plain(gap, true));
      } else if (end - done >= CHUNK_LENGTH) {
        pieces.push(this.#native(text.slice(done, end), true));
      } else continue;
      done = end;
    }
    pieces.push(this.#native(text.slice(done), true));
    return pieces.flat();
  }

  /** Tokenises text that goes on from other text. */
  continuation(text: string, parseControl: boolean): number[] {
    const lead = this.#native(SENTINEL, false);
    if (lead.length === 1) return this.#native(text, parseControl);
    return this.#native(SENTINEL + text, parseControl).slice(lead.length);
  }

  /** Tokenises text that goes on from other text, and in which no marker is one. */
  literal(text: string): number[] {
    return this.#plain(text, false);
  }

  /** A true marker lies wholly in parts that are not literal. llama.cpp tokenises each gap on its own too. */
  *#gapsBetweenTrueMarkers(parts: readonly PromptPart[]): Generator<Span> {
    let gapStart = 0;
    let offset = 0;
    for (const { text, literal } of joinAlike(parts)) {
      for (const match of literal ? [] : text.matchAll(this.#markerPattern)) {
        yield { start: gapStart, end: offset + match.index };
        gapStart = offset + match.index + match[0].length;
      }
      offset += text.length;
    }
    yield { start: gapStart, end: offset };
  }

  /** A marker that llama.cpp picks out even so is cut after its first character. */
  #plain(text: string, isStart: boolean): number[] {
    const pieces: string[] = [];
    const pattern = new RegExp(this.#markerPattern);
    let done = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [marker] = match;
      const [first] = marker;
      // Another marker may start inside this one.
      pattern.lastIndex = match.index + first.length;
      if (!this.#native(marker, false).includes(this.#markers.get(marker) ?? -1)) continue;
      pieces.push(text.slice(done, pattern.lastIndex));
      done = pattern.lastIndex;
    }
    pieces.push(text.slice(done));
    return pieces.flatMap((piece, index) =>
      isStart && index === 0 ? this.#native(piece, false) : this.continuation(piece, false),
    );
  }
}

function joinAlike(parts: readonly PromptPart[]): PromptPart[] {
  const joined: { text: string; literal: boolean }[] = [];
  for (const { text, literal } of parts) {
    const last = joined.at(-1);
    if (last?.literal === literal) last.text += text;
    else if (text) joined.push({ text, literal });
  }
  return joined;
}
