import type { JSX } from 'preact';
import { Spinner } from '../ui/icon.js';
import { active, loading } from './active-model.js';
import { tokensPerSecond } from './speed.js';
import './models.css';

export const DEVICE_NAMES = { webgpu: 'WebGPU', cpu: 'CPU' };

/** One line for the top of every page: the model, its device and its speed. */
export function ModelStatus(): JSX.Element {
  const speed = tokensPerSecond.value;
  return (
    <p class="model-status muted">
      {loading.value && <Spinner />}
      <span class="name">{active.value?.name ?? loading.value?.name ?? 'No model loaded'}</span>
      {active.value && (
        <span class="badge good">
          {DEVICE_NAMES[active.value.model.info.device]}
          {speed !== undefined && <span class="speed"> · {speed.toFixed(speed < 10 ? 1 : 0)} tokens/s</span>}
        </span>
      )}
    </p>
  );
}
