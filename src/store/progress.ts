/** How far a load has come. The counts are bytes, and `total` is 0 while it is unknown. */
export interface Progress {
  readonly phase: 'resolve' | 'download' | 'verify' | 'load' | 'done';
  readonly loaded: number;
  readonly total: number;
}

export type ReportProgress = (progress: Progress) => void;

const REPORT_INTERVAL_MS = 50;

/** Thins out reports, but keeps the first and the last of each phase. Call `flush` when the work ends. */
export function throttleProgress(listener: ReportProgress): { report: ReportProgress; flush(): void } {
  let phase: Progress['phase'] | undefined;
  let held: Progress | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flush(): void {
    const last = held;
    clearTimeout(timer);
    held = undefined;
    if (last) listener(last);
  }

  function report(progress: Progress): void {
    if (progress.phase === phase) {
      if (!held) timer = setTimeout(flush, REPORT_INTERVAL_MS);
      held = progress;
      return;
    }
    flush();
    phase = progress.phase;
    listener(progress);
  }

  return { report, flush };
}
