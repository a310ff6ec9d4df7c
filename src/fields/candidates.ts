import { ToolmaskError } from '../errors.js';
import { fieldSetOf, type Scene } from '../plan/tools/field-set.js';
import type { Tool, Tools } from '../plan/tools/tool.js';
import type { KeptValue } from '../template/filled-fields.js';
import type { FieldRequest, Mention, NamedField, OwnFieldSet } from './field.js';
import { callsOf, hasForm, wordSet } from './request.js';
import { isSameSpan, overlap, type Span, wordsOf } from './text/words.js';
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

/** A candidate, with the field that found it. */
export type Find = Candidate & { readonly field: NamedField };

/** Undefined for a tool whose input is a plain schema. */
export const ownSetOf = ({ input }: Tool): OwnFieldSet | undefined => fieldSetOf(input) as OwnFieldSet | undefined;

/** What any of some tools' fields find. One that several tools share is asked once. */
export async function findEverywhere(tools: Tools, request: FieldRequest): Promise<Find[]> {
  const all = Object.entries(tools).flatMap(([tool, each]) =>
    (ownSetOf(each)?.named ?? []).map((field) => ({ tool, field })),
  );
  const finds = [...new Map(all.map((each) => [each.field.find, each])).values()].map(async ({ tool, field }) => {
    const [found] = (await findCandidates(tool, [field], request)).values();
    return found.map((candidate) => ({ ...candidate, field }));
  });
  return (await Promise.all(finds)).flat();
}

/** What a required field that finds nothing in a message may have from the exchange before it. */
export async function recalled(scene: Scene, field: NamedField, request: FieldRequest): Promise<KeptValue | undefined> {
  if (field.optional || !field.recall || asksAgain(scene, request)) return undefined;
  return blamingField(scene.name, field, async () => {
    const value = await field.recall?.(request);
    return value === undefined ? undefined : keep(field, value);
  });
}

/** Whether a message spells out the tool that was just called. "Book one for Friday" is not for the guest of the last booking. */
function asksAgain({ name, messages }: Scene, { text }: FieldRequest): boolean {
  const earlier = messages.slice(
    0,
    messages.findLastIndex(({ role }) => role === 'user'),
  );
  const own = wordSet([name]);
  return (
    earlier.flatMap(callsOf).at(-1)?.function.name === name && [...wordSet([text])].some((word) => hasForm(own, word))
  );
}

/** Words may serve two fields, as "tonight" gives a day and a time. A bare number says one thing only. */
export const isNumber = ({ start, end }: Span, text: string): boolean =>
  /^[\p{N}\p{P}]+$/u.test(text.slice(start, end));

/** A number within another field's longer value, as the 19 of "19 March", is no value of its own. Nor is "2pm" or "20th". */
function withoutParts(own: Candidate[], others: Candidate[], text: string): Candidate[] {
  const isPart = (one: Candidate) =>
    others.some((other) => !other.unsure && overlap(other, one) && other.end - other.start > one.end - one.start);
  const numerals = wordsOf(text).filter(({ folded }) => /^\d+\p{L}/u.test(folded));
  const daysAndTimes = others.filter(({ value: { id } }) => typeof id === 'string' && /^\d/.test(id));
  const isAnothersWord = (one: Candidate) =>
    typeof one.value.id === 'number' &&
    numerals.some((word) => overlap(word, one) && daysAndTimes.some((other) => overlap(other, word)));
  return own.filter(
    (one) => !((isNumber(one, text) || /^\d+$/.test(one.value.label)) && (isPart(one) || isAnothersWord(one))),
  );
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
