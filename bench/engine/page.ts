// The timed part of the engine's benchmark.
import { median } from '../statistics.js';
import { type Engine, LOADERS } from './engines.js';

/** Each of these takes one token. */
const WORDS = 'river stone light paper window garden morning table cloud market letter winter bridge music'.split(' ');
const CITIES = ['Oslo', 'Lima', 'Cairo', 'Dublin', 'Tokyo', 'Madrid'];

export interface Speed {
  /** Tokens a second. */
  readonly reading: number;
  readonly writing: number;
}

export interface Exchange {
  readonly milliseconds: number;
  readonly reply: string;
}

let engine: Engine;
let seed = 1;

export async function load(kind: keyof typeof LOADERS, engineUrl: string, modelUrl: string): Promise<void> {
  engine = await LOADERS[kind](engineUrl, modelUrl);
}

/** Reads a prompt of about so many tokens, which no cache has, and writes a few. Its words are drawn, so no draft is right. */
export async function measure(tokens: number): Promise<Speed> {
  const words = Array.from({ length: tokens }, () => {
    seed = (seed * 48271) % 2147483647;
    return WORDS[seed % WORDS.length];
  });
  const times = [performance.now()];
  const message = `${seed} ${words.join(' ')}\nWrite a long story with these words.`;
  const read = await engine.write(message, () => times.push(performance.now()));
  const steps = times.slice(2).map((time, index) => time - times[index + 1]);
  return { reading: (1000 * read) / (times[1] - times[0]), writing: 1000 / median(steps) };
}

/** A new chat's message, its call, the result and the reply. Each round asks about another city. */
export async function exchange(round: number): Promise<Exchange> {
  const start = performance.now();
  const city = CITIES[round];
  const asked: string[] = [];
  const reply = await engine.exchange(`What is the weather like in ${city} right now?`, (input) => {
    asked.push(input.city);
    return { city: input.city, celsius: 7 + round, sky: 'overcast' };
  });
  if (asked.join() !== city) throw new Error(`The model asked for the weather in [${asked}], and not in ${city}.`);
  return { milliseconds: performance.now() - start, reply };
}
