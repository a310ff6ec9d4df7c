// The timed part of the engine's benchmark.
import { type Engine, LOADERS, type Speed } from './engines.js';

/** Each of these takes one token. */
const WORDS = 'river stone light paper window garden morning table cloud market letter winter bridge music'.split(' ');
const CITIES = ['Oslo', 'Lima', 'Cairo', 'Dublin', 'Tokyo', 'Madrid'];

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
export function measure(tokens: number): Promise<Speed> {
  const words = Array.from({ length: tokens }, () => {
    seed = (seed * 48271) % 2147483647;
    return WORDS[seed % WORDS.length];
  });
  return engine.write(`${seed} ${words.join(' ')}\nWrite a long story with these words.`);
}

/** A new chat's message, its call, the result and the reply. Each round asks about another city. */
export async function exchange(round: number): Promise<Exchange> {
  const start = performance.now();
  const city = CITIES[round];
  const asked: string[] = [];
  const reply = await engine.exchange(`Get the current weather in ${city}.`, (input) => {
    asked.push(input.city);
    return { city: input.city, celsius: 7 + round, sky: 'overcast' };
  });
  if (asked.join() !== city)
    throw new Error(`The model asked for the weather in [${asked}], and not in ${city}. It wrote: ${reply}`);
  return { milliseconds: performance.now() - start, reply };
}
