import type { Quirks } from '../../template/quirks.js';
import { fireFunction } from './firefunction.js';
import { functionGemma, gemma4, olderGemma4, translateGemma } from './gemma.js';
import { devstral, gptOss, granite3, lfm2, ministral, nemotronNano2, reasoningAs, seedOss } from './reasoning.js';

interface Family {
  readonly has: readonly string[];
  readonly lacks?: string;
  readonly quirks: Quirks;
}

const MINISTRAL_SIGNS = ['[SYSTEM_PROMPT]', '[TOOL_CALLS]', '[ARGS]'];

/** The first family whose texts are in a template's source is the template's. */
const FAMILIES: readonly Family[] = [
  { has: [...MINISTRAL_SIGNS, '[THINK]'], lacks: '[CALL_ID]', quirks: ministral },
  { has: MINISTRAL_SIGNS, lacks: '[CALL_ID]', quirks: devstral },
  { has: ['<|channel|>'], quirks: gptOss },
  { has: ['<|tool_list_start|>'], quirks: lfm2 },
  { has: ['List of tools: ['], quirks: lfm2 },
  { has: ["'<|tool_call>call:'", '{#- OpenAI Chat Completions:'], quirks: gemma4 },
  { has: ["'<|tool_call>call:'"], quirks: olderGemma4 },
  { has: ['<start_function_call>'], quirks: functionGemma },
  { has: ['source_lang_code', 'target_lang_code'], quirks: translateGemma },
  { has: [' functools['], quirks: fireFunction },
  { has: ['<|start_of_role|>', 'elif thinking'], quirks: granite3 },
  { has: ['<seed:think>', 'thinking_budget'], quirks: seedOss },
  { has: ['<SPECIAL_10>', '/no_think'], quirks: nemotronNano2 },
  { has: ['<function name=', '<param name='], quirks: { oddMarkers: /<function|<param/ } },
];

export function quirksOf(source: string): Quirks {
  const matches = ({ has, lacks }: Family) =>
    has.every((text) => source.includes(text)) && !(lacks && source.includes(lacks));
  const [, field] = (!source.includes('reasoning_content') && /[.'"](thinking|reasoning)\b/.exec(source)) || [];
  return FAMILIES.find(matches)?.quirks ?? (field ? { beyondServer: reasoningAs(field) } : {});
}
