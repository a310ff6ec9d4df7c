/** Turns tokens' bytes into whole characters, and holds back what may be the start of a stop marker. */
export class TurnText {
  readonly #stop: readonly string[];
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  #pending = '';
  #lastLength = 0;

  constructor(stop: readonly string[]) {
    this.#stop = stop.filter((marker) => marker !== '');
  }

  /** Returns the characters that the bytes complete. */
  add(bytes: Uint8Array): string {
    const text = this.#decoder.decode(bytes, { stream: true });
    this.#pending += text;
    this.#lastLength = text.length;
    return text;
  }

  /** Drops the first stop marker that the last bytes complete, and all after it. Returns whether there was one. */
  cutAtStop(): boolean {
    const lastStart = this.#pending.length - this.#lastLength;
    let found = false;
    for (const marker of this.#stop) {
      const index = this.#pending.indexOf(marker, lastStart - marker.length + 1);
      if (index < 0) continue;
      this.#pending = this.#pending.slice(0, index);
      found = true;
    }
    return found;
  }

  endsWithStop(): boolean {
    return this.#stop.some((marker) => this.#pending.endsWith(marker));
  }

  /** The text since the last call. Unless the turn is over, a tail that could grow into a stop marker waits. */
  take(isOver: boolean): string {
    const ready = this.#pending.length - (isOver ? 0 : this.#openMarkerLength());
    const text = this.#pending.slice(0, ready);
    this.#pending = this.#pending.slice(ready);
    return text;
  }

  #openMarkerLength(): number {
    let longest = 0;
    for (const marker of this.#stop) {
      for (let length = marker.length - 1; length > longest; length--) {
        if (this.#pending.endsWith(marker.slice(0, length))) longest = length;
      }
    }
    return longest;
  }
}
