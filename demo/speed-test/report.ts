import { effect, signal } from '@preact/signals';
import { loadModel, type Model, ToolmaskError } from 'toolmask';
import type { ActiveModel } from '../models/active-model.js';
import { DEVICE_NAMES } from '../models/model-status.js';
import { storedModels } from '../models/stored-models.js';
import { isWorking } from '../models/work.js';
import { explain } from '../ui/explain.js';
import { formatCount } from '../ui/format.js';
import { measure } from './measure.js';

type Device = keyof typeof DEVICE_NAMES;

export const report = signal<readonly string[]>([]);
export const testing = signal<AbortController>();

function write(...lines: string[]): void {
  report.value = [...report.value, ...lines];
}

/** Measures a model on the CPU and on WebGPU, and writes the report as it goes. */
export async function runSpeedTest(subject: ActiveModel): Promise<void> {
  const abort = new AbortController();
  testing.value = abort;
  // Other work would share the model and the cores, and make every figure too low.
  const stopWatching = effect(() => void (isWorking.value && abort.abort()));
  report.value = [
    `Model: ${subject.name}`,
    `Browser: ${navigator.userAgent}`,
    `Cores: ${navigator.hardwareConcurrency}`,
  ];
  write(`Graphics: ${await describeGpu()}`);
  for (const device of ['cpu', 'webgpu'] as const) {
    write('', DEVICE_NAMES[device]);
    try {
      await testDevice(subject, device, abort.signal);
    } catch (error) {
      write(`  ${whyNot(error)}`);
    }
    if (abort.signal.aborted) break;
  }
  stopWatching();
  testing.value = undefined;
}

async function testDevice(subject: ActiveModel, device: Device, signal: AbortSignal): Promise<void> {
  const { source } = subject;
  const isRunning = subject.model.info.device === device;
  const isAtHand = typeof source !== 'string' || storedModels.value.some((one) => one.source === source && one.cached);
  if (!isRunning && !isAtHand) return write('  Not measured: the model is not stored, and would be downloaded again.');
  const model = isRunning ? subject.model : await loadModel(source, { device, signal });
  try {
    write(`  Engine: ${describeEngine(model)}`);
    for await (const line of measure(model, signal)) write(`  ${line}`);
  } finally {
    if (!isRunning) await model.dispose();
  }
}

function describeEngine({ info }: Model): string {
  const work = info.device === 'cpu' ? formatCount(info.threads, 'thread') : formatCount(info.gpuLayers, 'layer');
  return `${work}, ${info.build} build`;
}

async function describeGpu(): Promise<string> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' }).catch(() => null);
  if (!adapter) return 'none that the browser offers';
  const { vendor, architecture, description } = adapter.info;
  return [vendor, architecture, description].filter(Boolean).join(' ') || 'unnamed';
}

function whyNot(error: unknown): string {
  const code = error instanceof ToolmaskError ? error.code : undefined;
  if (code === 'aborted' || code === 'disposed' || (error as Error).name === 'AbortError') return 'Stopped.';
  return code === 'webgpu-unavailable' ? 'Not available on this device.' : `Failed (${code}). ${explain(error)}`;
}
