/**
 * Cuts a message into its requests. A clause starts a new one if the examples are sure of its tool, and it is not merely
 * the rest of the request before it. Most messages have one clause, and cost nothing here.
 */
import { textOf } from '../../formats/write/content.js';
import type { Odds, RequestPart, Situation } from '../../plan/tools/field-set.js';
import type { NamedField } from '../field.js';
import { hasForm, requestOf, wordSet } from '../request.js';
import { overlap, type Span, type Word, wordsOf } from '../text/words.js';
import { type Clause, clausesOf } from './clauses.js';
import { type Evidence, evidenceIn, makesNew, weighed } from './evidence.js';

/** The model reads each clause, and a message with more is a pasted text rather than a list of requests. */
const MOST_CLAUSES = 8;
/** The least chance at which some words count as a request of their own. */
const SURE = 0.7;
/** Any remark looks somewhat like something new to note down, so that takes more. So does overruling the whole message. */
const VERY_SURE = 0.95;

/** A stretch of the message, taken by itself. */
interface Stretch extends Span, RequestPart {
  readonly evidence: readonly Evidence[];
  /** The tool that it is a request for, if it is one. */
  readonly tool?: Evidence;
}

export async function split(situation: Situation, classify: (words: string) => Promise<Odds>): Promise<RequestPart[]> {
  const text = textOf(situation.messages.at(-1)?.content);
  const whole = await evidenceIn(situation);
  const fields = whole.flatMap((tool) => tool.fields ?? []);
  const named = whole.flatMap(({ finds }) => finds.filter(({ unsure }) => !unsure));
  const clauses = await clausesOf(text, fields, named);
  if (clauses.length < 2 || clauses.length > MOST_CLAUSES) return [];

  async function stretchOf({ start, end }: Span, isLater: boolean): Promise<Stretch> {
    const words = text.slice(start, end).trim();
    const found = await evidenceIn({ ...situation, words });
    const { hasSmall, hasTelling } = await restOf(words, found, situation);
    // "It" may stand for what an earlier clause has named.
    const evidence =
      isLater && hasSmall ? found.map((each) => ({ ...each, lacks: each.lacks.filter((f) => !f.byIds) })) : found;
    // "Tom", or "at 4 on Friday", says nothing of what to do.
    if (!hasTelling) return { start, end, words, evidence, chances: [] };
    const chances = weighed(await classify(words), evidence);
    const best = chances.indexOf(Math.max(...chances));
    const tool = evidence.at(best);
    return {
      start,
      end,
      words,
      evidence,
      chances,
      tool: chances[best] >= (tool && makesNew(tool) ? VERY_SURE : SURE) ? tool : undefined,
    };
  }

  const requests: Stretch[] = [];
  for (const clause of clauses) {
    const own = await stretchOf(clause, clause !== clauses[0]);
    // A heading, such as "two things:", is no request.
    if (requests.length === 1 && own.tool && text[requests[0].end] === ':' && findsNothing(requests[0])) requests.pop();
    const last = requests.at(-1);
    if (own.tool && !(last && continues(last, own, clause.after))) {
      requests.push(own);
    } else if (last) {
      requests[requests.length - 1] = { ...last, end: own.end };
    }
  }
  if (requests.length === 1 && isPlainRequest(requests[0])) {
    // Greetings and thanks around a request can make the whole of the message look like small talk.
    const chances = weighed(await classify(text), whole);
    if (chances.at(-1) === Math.max(...chances)) return [{ words: text, chances: requests[0].chances }];
  }
  if (requests.length < 2) return [];
  requests[0] = { ...requests[0], start: 0 };
  const parts: Stretch[] = [];
  for (const request of requests) {
    const isGrown = text.slice(request.start, request.end).trim() !== request.words;
    const grown = isGrown ? await stretchOf(request, parts.length > 0) : request;
    parts.push({ ...grown, chances: grown.tool ? grown.chances : request.chances });
  }
  return parts.map(({ words, chances }) => ({ words, chances }));
}

const isPlainRequest = ({ tool, chances }: Stretch): boolean =>
  Math.max(...chances) >= VERY_SURE && Boolean(tool?.finds.some(({ field }) => field.byIds && !field.optional));

const findsNothing = ({ evidence }: Stretch): boolean =>
  evidence.every(({ finds }) => finds.every(({ unsure }) => unsure));

/** What a clause has besides the values that fields find in it. */
async function restOf(
  words: string,
  evidence: readonly Evidence[],
  situation: Situation,
): Promise<{ hasSmall: boolean; hasTelling: boolean }> {
  const { name, fields = [] } = evidence.find((each) => each.fields) as Evidence;
  const { roleOf } = await requestOf(fields, { ...situation, name, words });
  const finds = evidence.flatMap((each) => each.finds);
  const verbs = wordSet(Object.keys(situation.tools));
  const all = wordsOf(words);
  // A mention of "Practise scales" takes in all of "untick scales", and one of "Strip wallpaper" all of "wallpaper stripped".
  const mayTell = all.filter(({ folded }) => roleOf(folded) !== 'small').length > 1;
  const isFound = (word: Word) =>
    finds.some(
      ({ field, value, spellings = [], ...find }) =>
        overlap(find, word) &&
        (!field.byIds || !mayTell || isName(word) || hasForm(wordSet([value.label, ...spellings]), word.folded)),
    );
  const isName = ({ isCapitalised, start }: Word) => isCapitalised && start > 0;
  const rest = all.filter((word) => verbs.has(word.folded) || !isFound(word));
  const small = rest.filter(({ folded }) => roleOf(folded) === 'small');
  return { hasSmall: small.length > 0, hasTelling: small.length < rest.length };
}

/** Whether a clause, though it would be a request by itself, belongs to the one before it. */
function continues(
  { tool: earlier }: Stretch,
  { tool: own, evidence, words }: Stretch,
  after: Clause['after'],
): boolean {
  if (!earlier || !own) return true;
  const isSameTool = own.name === earlier.name;
  if (makesNew(own)) return after === 'comma' ? isSameTool || own.lacks.length > 0 : isSameTool && after === 'and';
  // In "it is paid for and collected", the second tool is called by its name.
  const isCalled = [...wordSet([words])].some(
    (word) => wordSet([own.name]).has(word) && !wordSet([earlier.name]).has(word),
  );
  if (own.finds.length === 0 && after === 'and' && isCalled) return false;
  // With nothing of its own, it says the same again, as in "the party is off, take it out".
  if (own.finds.length === 0) return after === 'comma' || isSameTool || Boolean(earlier.isBare && own.isBare);
  const asEarlier = evidence.find(({ name }) => name === earlier.name) as Evidence;
  // It may have what the earlier one wants, as in "book Tom, he's coming on Friday". After "and", only a lacking item counts.
  const isFree = (field: NamedField) =>
    field.byIds && !field.optional && after === 'and'
      ? earlier.lacks.includes(field)
      : !earlier.finds.some((find) => find.field === field);
  const free = asEarlier.finds.filter(({ field }) => isFree(field));
  return own.finds.every((find) => free.some((other) => overlap(other, find)));
}
