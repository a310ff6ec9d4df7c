import { FILE_PATH } from '../dev/local-copy-protocol.js';

export interface ModelChoice {
  /** What `loadModel` takes: a hub id or a URL. */
  source: string;
  name: string;
  note?: string;
  /** Bytes. Known in advance, it spares a request to the hub. */
  size?: number;
}

export const DEFAULT_MODEL: ModelChoice = {
  source: 'ibm-granite/granite-4.0-350m-GGUF:Q8_0',
  name: 'Granite 4.0 350M',
  note: 'The default: the smallest here, and the one that is measured. Writes its calls as JSON.',
  size: 378e6,
};

export const CATALOGUE: ModelChoice[] = [
  DEFAULT_MODEL,
  {
    source: 'unsloth/Qwen3-0.6B-GGUF:Q8_0',
    name: 'Qwen3 0.6B',
    note: 'Writes its calls as JSON, and can think first.',
    size: 639e6,
  },
  { source: 'unsloth/Qwen3.5-0.8B-GGUF:Q8_0', name: 'Qwen3.5 0.8B', note: 'Writes its calls in an XML-like form.' },
  { source: 'LiquidAI/LFM2.5-1.2B-Instruct-GGUF:Q4_K_M', name: 'LFM2.5 1.2B', note: 'Writes its calls as Python.' },
];

/** Only the development server has it. */
export const LOCAL_COPY: ModelChoice = {
  source: location.origin + FILE_PATH,
  name: 'Granite 4.0 350M, local copy',
  note: 'The very file that the tests run, converted on this computer from its publisher’s weights.',
  size: 378e6,
};

export function choiceFor(source: string): ModelChoice {
  return [...CATALOGUE, LOCAL_COPY].find((choice) => choice.source === source) ?? { source, name: lastSegment(source) };
}

function lastSegment(source: string): string {
  const [path] = source.split(/[?#]/);
  const segment = path.split('/').findLast(Boolean) ?? source;
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
