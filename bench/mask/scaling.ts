import type * as Core from '../../src/core.js';

const TEMPLATE =
  '{% for m in messages %}{{ m.content }}{% endfor %}{% for t in tools %}{{ t | tojson }}{% endfor %}<tool_call>';
const ROUNDS = 9;

export interface Growth {
  name: string;
  /** At ten times the size, over the same at the base size. */
  time: number;
  memory: number;
}

/** How compiling, and masking each byte of a value, grow with ten times the tools, properties or characters. */
export function measureGrowth(
  core: typeof Core,
  vocabulary: Core.Vocabulary,
  encode: (text: string) => number[],
): Growth[] {
  const mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
  const template = core.parseTemplate(TEMPLATE);
  const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `field_${index}`);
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
        const ids = encode('<tool_call>\n{"name": "field_7", "arguments": {"field_1": "a"}}\n</tool_call>');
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
    characters: [
      10_000,
      (size) => {
        const ids = encode(JSON.stringify('word '.repeat(size / 5)));
        return () => follow(core.compileSchema({ type: 'string', maxLength: size }).automaton, ids);
      },
    ],
  };
  return Object.entries(jobs).map(([name, [size, prepare]]) => {
    const [large, small] = [measure(prepare(10 * size)), measure(prepare(size))];
    return { name, time: large.time / small.time, memory: large.memory / small.memory };
  });
}

/** The best time, and the memory that each result keeps. */
function measure(job: () => object): { time: number; memory: number } {
  const used = (): number => {
    for (let round = 0; round < 3; round++) globalThis.gc?.();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  for (let round = 0; round < ROUNDS; round++) job();
  const before = used();
  const results = Array.from({ length: 4 * ROUNDS }, () => {
    const start = performance.now();
    return { kept: job(), time: performance.now() - start };
  });
  return { memory: (used() - before) / results.length, time: Math.min(...results.map(({ time }) => time)) };
}
