/**
 * A turn's framing is all that a model writes round its answer or its calls: a block of reasoning before them, markers
 * round the answer, and a marker that ends the turn. It belongs to the model, and stays the same whichever format the
 * calls are in.
 */
import { choice, type Grammar, gap, marker, NOTHING, optional, sequence, text } from '../../automaton/grammar.js';
import { formatBySource } from '../../formats/detect.js';
import type { Format } from '../../formats/format.js';
import { type ProbedFraming, probeFraming } from '../../formats/probe/reasoning-markers.js';
import { firstWords, spell, spellings } from '../../formats/wording.js';
import { ANYTHING, type Rule, wholeNumber } from '../../options.js';
import { getOrMake } from '../../schema/memo.js';
import type { PromptPart } from '../../template/messages.js';
import type { ChatTemplate } from '../../template/template.js';

/** Whether the model may reason first, or for how many tokens. Left out, the template decides. */
export type Thinking = boolean | { budget: number };

/** With `thinking` left out, the mask closes a block of reasoning after this many tokens. */
const DEFAULT_BUDGET = 512;

export const THINKING: Rule = [
  'true, false or { budget }, a whole number of tokens',
  (value) => typeof value === 'boolean' || wholeNumber(0)[1]((value as { budget?: unknown }).budget),
  { budget: ANYTHING },
];

export interface Framing extends ProbedFraming {
  /** The markers that end a turn, besides the model's end tokens. */
  readonly stop: readonly string[];
}

/** Whether a turn starts inside a block of reasoning, may open one, or may not. `budget` is the block's most tokens. */
export interface ReasoningStart {
  readonly state: 'open' | 'allowed' | 'closed';
  readonly budget?: number;
  /** Set if the budget is the default one, which gives way where the reply has little room. */
  readonly sharesRoom?: boolean;
}

const framings = new WeakMap<ChatTemplate, ProbedFraming>();

export function framingOf(template: ChatTemplate, format: Format): Framing {
  const probed = getOrMake(framings, template, () => probeFraming(template));
  const { reasoning, answer = probed.answer, stop = [] } = { ...formatBySource(template), ...format };
  if (!reasoning) return { ...probed, answer, stop };
  const reasons = firstWords(reasoning.close).some((word) => template.source.includes(word));
  return { reasoning, reasons, offByDefault: probed.offByDefault, answer, stop };
}

/** The value of the template's `enable_thinking`. */
export function thinkingSwitch(thinking: Thinking | undefined): boolean | undefined {
  return typeof thinking === 'object' ? thinking.budget > 0 : thinking;
}

/**
 * Some models close reasoning with the header of a new message. Every prompt ends that way, so it shows no closed
 * block.
 */
const endsLikeHeader = (close: Grammar): boolean => /assistant\s*$/.test(spell(close));

/**
 * Reads the start state from the prompt's tail. Some templates open a block whatever they are told, so with thinking
 * off it is closed here. `expected` lets a model reason although neither the caller nor the template speaks of it.
 */
export function startReasoning(
  rendered: readonly PromptPart[],
  { reasoning, reasons, offByDefault, openEnding }: Framing,
  thinking: Thinking | undefined,
  expected: boolean,
): { parts: readonly PromptPart[]; start: ReasoningStart } {
  const tail = rendered.findLast((part) => part.text.trim());
  const endsIn = (text: string): boolean => tail?.literal === false && tail.text.trimEnd().endsWith(text.trim());
  const wanted = thinkingSwitch(thinking);
  const asked = { budget: typeof thinking === 'object' ? thinking.budget : undefined };
  const limit = thinking === undefined ? { budget: DEFAULT_BUDGET, sharesRoom: true } : asked;

  if (!endsIn(spell(reasoning.open)) && !(openEnding && endsIn(openEnding))) {
    const closed = endsIn(spell(reasoning.close)) && !endsLikeHeader(reasoning.close);
    const allowed = (wanted ?? (!offByDefault && (reasons || expected))) && !closed;
    return { parts: rendered, start: allowed ? { state: 'allowed', ...limit } : { state: 'closed' } };
  }
  if (wanted !== false) return { parts: rendered, start: { state: 'open', ...limit } };
  return { parts: [...rendered, { text: spell(reasoning.close), literal: false }], start: { state: 'closed' } };
}

/** The words of all the wording that frames a turn. */
export function framingWords({ reasoning, answer, stop }: Framing): string[] {
  const wordings = [reasoning, answer].flatMap((enclosure) => (enclosure ? [enclosure.open, enclosure.close] : []));
  return [...wordings.flatMap(spellings).flat(), ...stop];
}

/** The grammar of a whole turn: `reasoning? body stop?` */
export function framed(body: Grammar, { reasoning, stop }: Framing, { state, budget }: ReasoningStart): Grammar {
  const thoughts = sequence(text({ until: firstWords(reasoning.close), tokenBudget: budget }), reasoning.close);
  const opening = { open: thoughts, allowed: optional(sequence(gap(), reasoning.open, thoughts)), closed: NOTHING };
  return sequence(opening[state], body, choice(NOTHING, ...stop.map(marker)));
}

/** The grammar of an answer that is nothing but a JSON value. */
export function asAnswer(json: Grammar, { answer }: Framing): Grammar {
  return sequence(gap(), answer?.open ?? NOTHING, json, gap());
}
