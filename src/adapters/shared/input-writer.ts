import { isObject } from '../../schema/json.js';

/**
 * Turns the snapshots of an object into pieces of JSON text, which clients join. The last piece closes the object
 * and is given only for a valid call, so until then what a client holds cannot be parsed, let alone run.
 */
export class InputWriter {
  #sent = '';
  /** The latest snapshot as whole JSON, of which `#sent` is the start. */
  #latest = '{}';
  /** By path, an object's keys in the order in which they were sent. JavaScript moves keys that are numbers forward. */
  readonly #keyOrders = new Map<string, Set<string>>();

  /**
   * Gives the text that a snapshot adds. The marks that would close its last value are held back, since it may grow.
   */
  add(input: Record<string, unknown>): string {
    const json = this.#write(input, '');
    let end = json.length;
    while ('"]}'.includes(json[end - 1])) end--;
    // Half of a surrogate pair is written as an escape, and the whole pair is not.
    if (/^\\ud[89ab]..$/.test(json.slice(Math.max(end - 6, 0), end))) end -= 6;
    if (end <= this.#sent.length || !json.startsWith(this.#sent)) return '';
    const piece = json.slice(this.#sent.length, end);
    this.#sent += piece;
    this.#latest = json;
    return piece;
  }

  /**
   * Gives the last piece, for the valid input. After a retry, that input may not continue the text that was sent. It is
   * then written again in full within the same object, which works because JSON keeps the last of two equal keys. Gives
   * undefined if even that cannot work, because the input lacks a key that was sent.
   */
  end(input: unknown): string | undefined {
    const json = this.#write(input, '');
    if (json.startsWith(this.#sent)) return json.slice(this.#sent.length);
    if (!isObject(input) || !Object.keys(JSON.parse(this.#latest)).every((key) => Object.hasOwn(input, key)))
      return undefined;
    return `${this.#latest.slice(this.#sent.length, -1)},${json.slice(1)}`;
  }

  #write(value: unknown, path: string): string {
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map((item, index) => this.#write(item, `${path}/${index}`))}]`;
    const order = new Set([...(this.#keyOrders.get(path) ?? []), ...Object.keys(value)]);
    this.#keyOrders.set(path, order);
    const entries = [...order].flatMap((key) => {
      const name = JSON.stringify(key);
      return Object.hasOwn(value, key) ? `${name}:${this.#write(value[key as keyof object], path + name)}` : [];
    });
    return `{${entries}}`;
  }
}
