import { parseArgs } from 'node:util';
import { TOLERANCE } from '../../worker/gpu/check.js';
import { round } from '../statistics.js';
import { GRANITE } from './granite-shape.js';
import type { Path, Results, Settings } from './measure.js';

/** For a written token. The last three are how many times as fast toolmask must be. */
const TARGETS = { groupsAndWrites: 40, waits: 2, host: 3, writing: 1.5, fusion: 1.5 };

/** The options that the benchmark and its packed folder share, and `--pack`. */
export function readOptions(): Settings & { layers: number; pack: boolean } {
  const { values } = parseArgs({
    options: {
      pack: { type: 'boolean', default: false },
      speed: { type: 'boolean', default: false },
      layers: { type: 'string', default: String(GRANITE.layers) },
      rounds: { type: 'string', default: '5' },
    },
  });
  const count = (name: 'layers' | 'rounds'): number => {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a count, not ${values[name]}.`);
    return Number(values[name]);
  };
  return { ...values, layers: count('layers'), rounds: count('rounds') };
}

/** Prints the results, and gives whether they meet their targets. */
export function report({ adapter, counts, times, error }: Results): boolean {
  const gain = (name: string, peer: Path = 'untouched'): number => times[name][peer] / times[name].toolmask;
  const rounded = (row: object) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, round(value)]));
  console.log(`Adapter: ${adapter}\n\nFor a written token:`);
  console.table(Object.fromEntries(Object.entries(counts).map(([path, row]) => [path, rounded(row)])));
  console.log("Milliseconds. The host's are with the dispatches left out.");
  const rows = Object.entries(times).map(([name, row]) => [name, rounded({ ...row, 'times as fast': gain(name) })]);
  console.table(Object.fromEntries(rows));

  const { writes, waits, shaders, 'bind groups': groups } = counts.toolmask;
  const checks = {
    [`At most ${TARGETS.groupsAndWrites} bind groups and writes`]: groups + writes <= TARGETS.groupsAndWrites,
    [`At most ${TARGETS.waits} waits`]: waits <= TARGETS.waits,
    'No shader is compiled': shaders === 0,
    [`The host is ${TARGETS.host} times as fast`]: gain('host, a token') >= TARGETS.host,
    ...(error !== undefined && {
      [`Writing is ${TARGETS.writing} times as fast`]: gain('writing a token') >= TARGETS.writing,
      [`Fusion makes it ${TARGETS.fusion} times as fast`]: gain('writing a token', 'unfused') >= TARGETS.fusion,
      [`The logits are the CPU's, but for ${round(100 * error)}%`]: error <= TOLERANCE,
    }),
  };
  for (const [target, isMet] of Object.entries(checks)) console.log(isMet ? 'Met:   ' : 'MISSED:', target);
  if (error === undefined) console.log("This is a software adapter, so the GPU's own work was not timed.");
  return Object.values(checks).every(Boolean);
}
