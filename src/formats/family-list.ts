/**
 * Every model family that toolmask knows. To add one, declare it in a file of families/ and put it in `FAMILIES` below.
 * The declaration (see format.ts, and families/hermes.ts for the shortest) gives the signs by which its chat template is
 * known, the form of its calls, and any quirks of its template. The grammar, the reader and the history writer follow
 * from that. A new format's name also goes in `FormatName`, as the compiler will point out, and a call as the model
 * writes it goes in testing/samples.ts, from which the tests of every format run.
 *
 * Order matters. A template takes its format from the first format whose signs it shows, unless that one cannot read
 * the calls that it prints (see detect.ts). It takes its quirks from the first family with quirks whose signs it shows.
 * So a family goes before any other whose signs its template holds too: `<tool_call>` alone is in three unrelated
 * formats.
 */
import { DEEPSEEK_V3, DEEPSEEK_V3_1 } from './families/deepseek.js';
import { ENVELOPE } from './families/envelope.js';
import { FUNCTION_GEMMA, GEMMA_4, NEWER_GEMMA_4, OLDER_GEMMA_4, TRANSLATE_GEMMA } from './families/gemma.js';
import { GLM, GLM_4_6 } from './families/glm.js';
import { GPT_OSS } from './families/gpt-oss.js';
import { HERMES } from './families/hermes.js';
import { FIREFUNCTION, GRANITE, PHI_4 } from './families/json-lists.js';
import { KIMI_K2 } from './families/kimi.js';
import { LFM2_GENERATIONS } from './families/lfm2.js';
import { LLAMA_3 } from './families/llama.js';
import { MINICPM_5 } from './families/minicpm.js';
import { DEVSTRAL, MINISTRAL, MINISTRAL_REASONING, MISTRAL_NEMO, MISTRAL_SMALL } from './families/mistral.js';
import { QWEN_XML } from './families/qwen-xml.js';
import { GRANITE_3_THINKING, NEMOTRON_NANO_2, SEED_OSS } from './families/thinking-switches.js';
import type { Family, Format } from './format.js';

export const FAMILIES: readonly (Family & { readonly name?: FormatName })[] = [
  MINISTRAL_REASONING,
  DEVSTRAL,
  MINISTRAL,
  GPT_OSS,
  KIMI_K2,
  ...LFM2_GENERATIONS,
  NEWER_GEMMA_4,
  OLDER_GEMMA_4,
  GEMMA_4,
  FUNCTION_GEMMA,
  TRANSLATE_GEMMA,
  MISTRAL_SMALL,
  MISTRAL_NEMO,
  DEEPSEEK_V3,
  DEEPSEEK_V3_1,
  FIREFUNCTION,
  GRANITE_3_THINKING,
  SEED_OSS,
  NEMOTRON_NANO_2,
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

/** The families that have a way to write calls. */
export const FORMATS = FAMILIES.filter((family): family is Format<FormatName> => 'forms' in family);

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
