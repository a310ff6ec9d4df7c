import { choice, type Grammar, gap, marker, NOTHING, optional, sequence, text } from '../automaton/grammar.js';
import { ToolmaskError } from '../errors.js';
import { familyOf } from '../formats/detect.js';
import type { Enclosure, Format } from '../formats/format.js';
import { reasoningTags } from '../formats/reasoning.js';
import { firstWords, spell } from '../formats/wording.js';
import type { PromptPart } from '../template/messages.js';
import type { ChatTemplate } from '../template/template.js';

/** Whether the model may reason first, or for how many tokens. Left out, the template decides. */
export type Thinking = boolean | { budget: number };

/** How a model frames a turn, whatever format its calls are in. */
export interface Voice {
  readonly reasoning: Enclosure;
  /** The template shows that the model reasons. */
  readonly reasons: boolean;
  readonly answer?: Enclosure;
  readonly stop: readonly string[];
}

/** Where a turn stands with reasoning at its first byte. */
export interface ReasoningStart {
  readonly state: 'open' | 'allowed' | 'closed';
  readonly budget?: number;
}

export function voiceOf(template: ChatTemplate, format: Format): Voice {
  const { reasoning = reasoningTags(template.source), answer, stop = [] } = { ...familyOf(template), ...format };
  const reasons = firstWords(reasoning.close).some((word) => template.source.includes(word));
  return { reasoning, reasons, answer, stop };
}

/** The switch that the template gets. */
export function thinkingSwitch(thinking: Thinking | undefined): boolean | undefined {
  if (thinking == null || typeof thinking === 'boolean') return thinking ?? undefined;
  if (Number.isSafeInteger(thinking.budget) && thinking.budget >= 0) return thinking.budget > 0;
  throw new ToolmaskError('invalid-option', '`thinking` must be true, false or { budget }, a whole number of tokens.');
}

/**
 * Reads the start state from the prompt's tail. Some templates open a block whatever they are told, so with thinking
 * off it is closed here. `expected` lets a model reason although neither the caller nor the template speaks of it.
 */
export function startReasoning(
  rendered: readonly PromptPart[],
  { reasoning, reasons, answer }: Voice,
  thinking: Thinking | undefined,
  expected: boolean,
): { parts: readonly PromptPart[]; start: ReasoningStart } {
  const tail = rendered.findLast((part) => part.text.trim());
  const endsIn = (wording: Grammar): boolean =>
    tail?.literal === false && tail.text.trimEnd().endsWith(spell(wording).trim());
  const wanted = thinkingSwitch(thinking);
  const budget = typeof thinking === 'object' ? thinking?.budget : undefined;

  if (!endsIn(reasoning.open)) {
    // Where every message ends as reasoning does, that ending says nothing.
    const closed = reasoning.close !== answer?.close && endsIn(reasoning.close);
    const allowed = (wanted ?? (reasons || expected)) && !closed;
    return { parts: rendered, start: allowed ? { state: 'allowed', budget } : { state: 'closed' } };
  }
  if (wanted !== false) return { parts: rendered, start: { state: 'open', budget } };
  return { parts: [...rendered, { text: spell(reasoning.close), literal: false }], start: { state: 'closed' } };
}

/** A whole turn: `reasoning? body stop?` */
export function framed(body: Grammar, { reasoning, stop }: Voice, { state, budget }: ReasoningStart): Grammar {
  const thoughts = sequence(text({ until: firstWords(reasoning.close), tokenBudget: budget }), reasoning.close);
  const opening = { open: thoughts, allowed: optional(sequence(gap(), reasoning.open, thoughts)), closed: NOTHING };
  return sequence(opening[state], body, choice(NOTHING, ...stop.map(marker)));
}

/** A JSON value as all that the model says. */
export function asAnswer(json: Grammar, { answer }: Voice): Grammar {
  return sequence(gap(), answer?.open ?? NOTHING, json, gap());
}
