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

/** How a model frames a turn, whatever format its calls are in. */
export interface Framing extends ProbedFraming {
  readonly stop: readonly string[];
}

/** Where a turn stands with reasoning at its first byte. */
export interface ReasoningStart {
  readonly state: 'open' | 'allowed' | 'closed';
  readonly budget?: number;
  /** The budget is the default one, which gives way where the reply has little room. */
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

/** The switch that the template gets. */
export function thinkingSwitch(thinking: Thinking | undefined): boolean | undefined {
  return typeof thinking === 'object' ? thinking.budget > 0 : thinking;
}

/** Where reasoning is closed by the header of a new message, every prompt ends that way, which then says nothing. */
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

/** A whole turn: `reasoning? body stop?` */
export function framed(body: Grammar, { reasoning, stop }: Framing, { state, budget }: ReasoningStart): Grammar {
  const thoughts = sequence(text({ until: firstWords(reasoning.close), tokenBudget: budget }), reasoning.close);
  const opening = { open: thoughts, allowed: optional(sequence(gap(), reasoning.open, thoughts)), closed: NOTHING };
  return sequence(opening[state], body, choice(NOTHING, ...stop.map(marker)));
}

/** A JSON value as all that the model says. */
export function asAnswer(json: Grammar, { answer }: Framing): Grammar {
  return sequence(gap(), answer?.open ?? NOTHING, json, gap());
}
