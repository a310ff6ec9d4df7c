import type * as Core from '../../src/core.js';
import { median } from '../statistics.js';

const TEMPLATE =
  '{% for m in messages %}{{ m.content }}{% endfor %}{% for t in tools %}{{ t | tojson }}{% endfor %}<tool_call>';
const ROUNDS = 21;
const KEPT = 12;

interface Growth {
  name: string;
  /** At ten times the size, over the same at the base size. */
  time: number;
  memory: number;
}

/** How compiling, and masking each byte of a value, grow with ten times the tools, keys or characters. */
export function measureGrowth(
  core: typeof Core,
  vocabulary: Core.Vocabulary,
  encode: (text: string) => number[],
): Growth[] {
  const mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
  const template = core.parseTemplate(TEMPLATE);
  // Of one length, so that ten times the names are ten times the text.
  const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `field_${1000 + index}`);
  const objectOf = (count: number): Record<string, unknown> => ({
    type: 'object',
    properties: Object.fromEntries(names(count).map((name) => [name, { type: 'string' }])),
  });
  const follow = (automaton: Core.Automaton, ids: number[]): object => {
    const matcher = core.createMatcher(automaton, vocabulary);
    for (const id of ids) {
      matcher.fillMask(mask);
      if (!matcher.accept(id)) throw new Error('The mask refused a valid text.');
    }
    return matcher;
  };

  const jobs: Record<string, [size: number, prepare: (size: number) => () => object]> = {
    tools: [
      25,
      (size) => {
        const ids = encode('<tool_call>\n{"name": "field_1007", "arguments": {"field_1001": "a"}}\n</tool_call>');
        return () => {
          const tools = Object.fromEntries(names(size).map((name) => [name, { input: objectOf(5) }]));
          return follow(
            core.compilePlan({ template, tools }).createTurn({ messages: [{ role: 'user', content: 'Hi' }] }).automaton,
            ids,
          );
        };
      },
    ],
    properties: [
      100,
      (size) => {
        const ids = encode(JSON.stringify(Object.fromEntries(names(size).map((name) => [name, 'a']))));
        return () => follow(core.compileSchema(objectOf(size)).automaton, ids);
      },
    ],
    'undeclared keys': [
      40,
      (size) => {
        const ids = encode(JSON.stringify(Object.fromEntries(names(size).map((name) => [name, 'a']))));
        return () => follow(core.compileSchema({ additionalProperties: { type: 'string' } }).automaton, ids);
      },
    ],
    characters: [
      10_000,
      (size) => {
        const ids = encode(JSON.stringify('word '.repeat(size / 5)));
        return () => follow(core.compileSchema({ type: 'string', maxLength: size }).automaton, ids);
      },
    ],
  };
  return Object.entries(jobs).map(([name, [size, prepare]]) => {
    const [large, small] = [prepare(10 * size), prepare(size)];
    return { name, time: timeRatio(large, small), memory: keptMemory(large) / keptMemory(small) };
  });
}

/** Each round sets one large job against ten small ones, so that both meet the same machine and the same collector. */
function timeRatio(large: () => object, small: () => object): number {
  const time = (job: () => object, times: number): number => {
    const start = performance.now();
    for (let run = 0; run < times; run++) job();
    return (performance.now() - start) / times;
  };
  return medianOf(ROUNDS, () => time(large, 1) / time(small, 10));
}

function keptMemory(job: () => object): number {
  const used = (): number => {
    for (let round = 0; round < 3; round++) globalThis.gc?.();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  return medianOf(3, () => {
    const before = used();
    const results = Array.from({ length: KEPT }, job);
    return (used() - before) / results.length;
  });
}

function medianOf(rounds: number, measure: () => number): number {
  return median(Array.from({ length: rounds }, measure));
}
