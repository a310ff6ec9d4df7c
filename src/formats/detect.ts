import { getOrMake } from '../schema/memo.js';
import type { ChatTemplate } from '../template/template.js';
import { DEEPSEEK_V3, DEEPSEEK_V3_1 } from './families/deepseek.js';
import { ENVELOPE } from './families/envelope.js';
import { FUNCTION_GEMMA, GEMMA_4 } from './families/gemma.js';
import { GLM, GLM_4_6 } from './families/glm.js';
import { GPT_OSS } from './families/gpt-oss.js';
import { HERMES } from './families/hermes.js';
import { FIREFUNCTION, GRANITE, PHI_4 } from './families/json-lists.js';
import { KIMI_K2 } from './families/kimi.js';
import { LFM2_GENERATIONS } from './families/lfm2.js';
import { LLAMA_3 } from './families/llama.js';
import { MINICPM_5 } from './families/minicpm.js';
import { MINISTRAL, MISTRAL_NEMO, MISTRAL_SMALL } from './families/mistral.js';
import { QWEN_XML } from './families/qwen-xml.js';
import type { Format } from './format.js';
import { printCall, readsPrintedCall } from './probe/printed-call.js';

/** In the order of detection, which matters: `<tool_call>` alone is in three unrelated formats. */
export const FORMATS: readonly Format<FormatName>[] = [
  MINISTRAL,
  GPT_OSS,
  KIMI_K2,
  ...LFM2_GENERATIONS,
  GEMMA_4,
  FUNCTION_GEMMA,
  MISTRAL_SMALL,
  MISTRAL_NEMO,
  DEEPSEEK_V3,
  DEEPSEEK_V3_1,
  FIREFUNCTION,
  GLM_4_6,
  GLM,
  MINICPM_5,
  QWEN_XML,
  GRANITE,
  HERMES,
  LLAMA_3,
  PHI_4,
  ENVELOPE,
];

/** The name of a wire format. Later releases may add names. */
export type FormatName =
  | 'deepseek-v3'
  | 'deepseek-v3.1'
  | 'envelope'
  | 'firefunction'
  | 'functiongemma'
  | 'gemma-4'
  | 'glm'
  | 'gpt-oss'
  | 'granite'
  | 'hermes'
  | 'kimi-k2'
  | 'lfm2'
  | 'llama-3'
  | 'minicpm5'
  | 'ministral'
  | 'mistral-nemo'
  | 'mistral-small'
  | 'phi-4'
  | 'qwen-xml';

function showsSigns({ source }: ChatTemplate, { detect }: Format): boolean {
  const holds = (text: string): boolean => source.includes(text);
  return detect.has.every(holds) && !detect.lacks?.some(holds);
}

/** The family that a template's source points to. A fine-tune keeps its framing of a turn even if its calls differ. */
export const formatBySource = (template: ChatTemplate): Format<FormatName> =>
  FORMATS.find((format) => showsSigns(template, format)) ?? ENVELOPE;

const families = new WeakMap<ChatTemplate, Format<FormatName>>();

/** The format that a template's model was trained on, or the envelope. It reads any call that the template prints. */
export function formatOf(template: ChatTemplate): Format<FormatName> {
  return getOrMake(families, template, () => {
    const ancestor = formatBySource(template);
    if (!printCall(template, ancestor)) return ancestor;
    const likeliestFirst = new Set([...FORMATS.filter((format) => showsSigns(template, format)), ...FORMATS]);
    return [...likeliestFirst].find((format) => readsPrintedCall(template, format)) ?? ENVELOPE;
  });
}

export const detectFormat = (template: ChatTemplate): FormatName => formatOf(template).name;
