export interface ModelChoice {
  /** What `loadModel` takes: a hub id or a URL. */
  source: string;
  name: string;
  note?: string;
  /** Bytes. Known in advance, it spares a request to the hub. */
  size?: number;
}

export const DEFAULT_MODEL: ModelChoice = {
  source: 'unsloth/Qwen3-0.6B-GGUF:Q8_0',
  name: 'Qwen3 0.6B',
  note: 'The default. Writes its calls as JSON, and can think first.',
  size: 639e6,
};

export const CATALOGUE: ModelChoice[] = [
  DEFAULT_MODEL,
  { source: 'unsloth/Qwen3.5-0.8B-GGUF:Q8_0', name: 'Qwen3.5 0.8B', note: 'Writes its calls in an XML-like form.' },
  { source: 'LiquidAI/LFM2.5-1.2B-Instruct-GGUF:Q4_K_M', name: 'LFM2.5 1.2B', note: 'Writes its calls as Python.' },
];

export function choiceFor(source: string): ModelChoice {
  return CATALOGUE.find((choice) => choice.source === source) ?? { source, name: lastSegment(source) };
}

function lastSegment(source: string): string {
  const [path] = source.split(/[?#]/);
  return path.split('/').findLast(Boolean) ?? source;
}
