import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { active, loading } from '../models/active-model.js';
import { isWorking } from '../models/work.js';
import { ProgressBar } from '../ui/progress-bar.js';
import { report, runSpeedTest, testing } from './report.js';

export function SpeedTest(): JSX.Element {
  const output = useRef<HTMLPreElement>(null);
  const copied = useSignal('');
  const text = report.value.join('\n');

  async function copy(): Promise<void> {
    // The text is left selected, for a browser that refuses.
    getSelection()?.selectAllChildren(output.current as HTMLElement);
    await navigator.clipboard?.writeText(text).then(() => (copied.value = text), console.warn);
  }

  function toggle(): void {
    if (testing.value) testing.value.abort();
    else if (active.value) void runSpeedTest(active.value);
  }

  return (
    <section class="panel" aria-labelledby="speed-title" tabIndex={-1}>
      <header class="panel-head">
        <h2 id="speed-title">Speed test</h2>
      </header>
      <div class="padded stack">
        <div class="model-offer">
          <p class="muted">
            Times reading, writing and a whole tool call, on the CPU and on WebGPU. The result is not sent anywhere.
            {!active.value && ' Load a model first.'}
            {isWorking.value && ' It can start once the model has finished its work on another page.'}
          </p>
          <div class="row">
            {text && !testing.value && (
              <button type="button" onClick={copy}>
                {copied.value === text ? 'Copied' : 'Copy'}
              </button>
            )}
            <button
              key="run"
              type="button"
              disabled={!testing.value && (!active.value || !!loading.value || isWorking.value)}
              onClick={toggle}
            >
              {testing.value ? 'Stop' : 'Run the test'}
            </button>
          </div>
        </div>
        {text && (
          <pre class="speed-report" ref={output}>
            {text}
          </pre>
        )}
        {testing.value && <ProgressBar label="Measuring. Keep this tab in front." />}
      </div>
    </section>
  );
}
