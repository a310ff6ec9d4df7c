/** Finds the family of a chat template: the format in which its model writes calls, and the quirks that it needs. */
import { getOrMake } from '../schema/memo.js';
import type { Quirks } from '../template/quirks.js';
import type { ChatTemplate } from '../template/template.js';
import { ENVELOPE } from './families/envelope.js';
import { FAMILIES, FORMATS, type FormatName } from './family-list.js';
import type { Family, Format } from './format.js';
import { printCall, readsPrintedCall } from './probe/printed-call.js';
import { reasoningAs } from './quirks.js';

function showsSigns(source: string, { signs }: Family): boolean {
  const holds = (text: string): boolean => source.includes(text);
  return signs.has.every(holds) && !signs.lacks?.some(holds);
}

/** A template of no known family may still read earlier reasoning from a field of its own, and is given it there. */
export function quirksOf(source: string): Quirks {
  const known = FAMILIES.find((family) => family.quirks && showsSigns(source, family));
  const [, field] = (!source.includes('reasoning_content') && /[.'"](thinking|reasoning)\b/.exec(source)) || [];
  return known?.quirks ?? (field ? { beyondServer: reasoningAs(field) } : {});
}

/** The format that a template's source points to. A fine-tune frames a turn as that one does, even if its calls differ. */
export const formatBySource = ({ source }: ChatTemplate): Format<FormatName> =>
  FORMATS.find((format) => showsSigns(source, format)) ?? ENVELOPE;

const detected = new WeakMap<ChatTemplate, Format<FormatName>>();

/**
 * The format that a template's model was trained on, or the envelope if it is none that we know. Signs can mislead, so
 * where the template prints past calls, the format must also be able to read what it prints.
 */
export function formatOf(template: ChatTemplate): Format<FormatName> {
  return getOrMake(detected, template, () => {
    const suggested = formatBySource(template);
    if (!printCall(template, suggested)) return suggested;
    const likeliestFirst = new Set([...FORMATS.filter((format) => showsSigns(template.source, format)), ...FORMATS]);
    return [...likeliestFirst].find((format) => readsPrintedCall(template, format)) ?? ENVELOPE;
  });
}

export const detectFormat = (template: ChatTemplate): FormatName => formatOf(template).name;
