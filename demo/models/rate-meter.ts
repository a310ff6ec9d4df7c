const WINDOW_MS = 5000;
const SHORTEST_MS = 200;

/** How fast a total grows, over the last few seconds. What it held at the first sample, as on a resume, is left out. */
export class RateMeter {
  readonly #samples: { time: number; total: number }[] = [];

  /** Gives the growth a second, once there is enough to go on. `time` is in milliseconds. */
  add(total: number, time: number = performance.now()): number | undefined {
    const samples = this.#samples;
    // A download that starts again counts from zero.
    if (total < (samples.at(-1)?.total ?? 0)) samples.length = 0;
    samples.push({ time, total });
    while (samples.length > 2 && time - samples[1].time >= WINDOW_MS) samples.shift();
    const elapsed = time - samples[0].time;
    return elapsed < SHORTEST_MS ? undefined : ((total - samples[0].total) * 1000) / elapsed;
  }
}
