import { ToolmaskError } from '../errors.js';
import type { KeptValue } from '../template/filled-fields.js';
import type { FieldRequest, Mention, NamedField } from './field.js';
import { isSameSpan, overlap, type Span } from './text/words.js';
import { blamingField, isSameValue, keep } from './values.js';

export type Candidate = Mention<KeptValue>;

/** What each of a tool's fields finds in a message, by the field's name. */
export async function findCandidates(
  tool: string,
  fields: readonly NamedField[],
  request: FieldRequest,
): Promise<Map<string, Candidate[]>> {
  const found = await Promise.all(
    fields.map((field) =>
      blamingField(tool, field, async () => {
        const mentions = field.find ? await field.find(request) : [];
        if (Array.isArray(mentions) && mentions.every((mention) => isInside(mention, request.text))) {
          return (mentions as Mention<unknown>[]).map((mention) => ({ ...mention, value: keep(field, mention.value) }));
        }
        throw new ToolmaskError('invalid-tool', '`find` must give an array of { start, end, value } within the text.');
      }),
    ),
  );
  const own = found.map((list) => withoutParts(list, found.filter((other) => other !== list).flat(), request.text));
  return new Map(fields.map(({ name }, at) => [name, shareOf(own[at], own.slice(0, at), own.slice(at + 1))]));
}

/** Words may serve two fields, as "tonight" gives a day and a time. A bare number says one thing only. */
export const isNumber = ({ start, end }: Span, text: string): boolean =>
  /^[\p{N}\p{P}]+$/u.test(text.slice(start, end));

/** A number within another field's longer value, as the 19 of "19 March", is no value of its own. */
function withoutParts(own: Candidate[], others: Candidate[], text: string): Candidate[] {
  const isPart = (one: Candidate) =>
    others.some((other) => !other.unsure && overlap(other, one) && other.end - other.start > one.end - one.start);
  return own.filter((one) => !(isNumber(one, text) && isPart(one)));
}

/** A small model gives "until Friday" to the first field that takes a day. So a span's end is the later field's, and its start the earlier's. */
function shareOf(own: Candidate[], earlier: Candidate[][], later: Candidate[][]): Candidate[] {
  const isIn = (lists: Candidate[][], one: Candidate) => lists.flat().some((other) => isSameCandidate(one, other));
  const hasEnd = own.some((candidate) => candidate.ends && isIn(earlier, candidate));
  return own.filter((candidate) => (candidate.ends ? !isIn(later, candidate) : !(hasEnd && isIn(earlier, candidate))));
}

const isInside = (span: Span | undefined, text: string): boolean =>
  span !== undefined && span.start >= 0 && span.start < span.end && span.end <= text.length;

export const isSameCandidate = (one: Candidate, other: Candidate): boolean =>
  isSameSpan(one, other) && isSameValue(one.value, other.value);
