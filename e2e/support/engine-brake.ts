export type Stage = 'loading' | 'reading' | 'writing';

declare global {
  interface Window {
    holdEngine(stage?: Stage): void;
  }
}

/**
 * Runs in the page. The test models finish in a blink, so this holds back a worker's messages from a chosen point on,
 * and a test can look at a run in the middle, or stop it, with no race.
 */
export function installEngineBrake(): void {
  let stage: Stage | undefined;
  let held: (() => void)[] | undefined;

  window.holdEngine = (next) => {
    const waiting = held ?? [];
    [stage, held] = [next, undefined];
    for (const deliver of waiting) deliver();
  };

  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      this.addEventListener('message', (event) => {
        const { data } = event;
        const reached = {
          loading: data.progress?.phase === 'load',
          reading: data.output?.read !== undefined,
          writing: Boolean(data.output?.text),
        };
        if (held) {
          event.stopImmediatePropagation();
          held.push(() => this.dispatchEvent(new MessageEvent('message', { data })));
        } else if (stage && reached[stage]) held = [];
      });
    }
  };
}
