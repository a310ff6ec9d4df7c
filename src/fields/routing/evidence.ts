/**
 * The examples know nothing of the app's data, so "push ring the bank to Monday" looks much like a new task to them. The
 * fields do: a tool is the less likely, the more of what it needs is not in the message, and the more the message names
 * that it has no field for.
 */
import type { Odds, Situation } from '../../plan/tools/field-set.js';
import { askedCalls } from '../../run/calls/pending.js';
import { type Find, ownSetOf } from '../candidates.js';
import type { NamedField } from '../field.js';
import { Form } from '../form.js';
import { overlap, wordsOf } from '../text/words.js';
import { type Sequel, sequelIn } from './sequel.js';

/**
 * What each finding takes from the logarithm of a tool's chance. They turn only a choice that was in doubt, so a message
 * that is plainly for a tool still gets that tool's question. They were set on the conversations that `bench` keeps for tuning.
 */
const COST = {
  lacksItem: 1.6,
  lacksValue: 1.5,
  leavesItem: 1.6,
  /** Something new is seldom called just what an item is. */
  repeatsItem: 3,
  leavesPartOfName: 0.7,
  leavesValue: 1,
  /** The message has a value, and nothing at all for this tool. */
  leavesAll: 1,
  /** What needs no tool lacks nothing, which must not count in its favour. */
  noTool: 1,
  mayGoOn: -3,
  isAnswer: -10,
};

/** "New booking" lacks everything, and is still plain. */
const MOST_LACKS = 2;
/** Words that start with so many of the same letters are forms of one, as "glazed" is of "glaze". */
const STEM = 4;

/** `isRepeated` says that the message has an item's whole name of several words, or two of its words in any form and order. */
type WeighedFind = Find & { readonly isRepeated: boolean };

export interface Evidence {
  readonly name: string;
  /** Undefined for a tool whose input is a plain schema, which may use anything. */
  readonly fields?: readonly NamedField[];
  readonly finds: readonly WeighedFind[];
  /** The fields that the user would be asked for. */
  readonly lacks: readonly NamedField[];
  /** The tool takes an item and nothing else. */
  readonly isBare?: boolean;
  /** The message goes on from a call to this tool. */
  readonly sequel?: Sequel;
}

/** An item is one of a `pick`'s. Anything else, such as a day, is a value. */
const isItem = ({ field }: Find): boolean => Boolean(field.byIds);

/** Whether a tool is for something new, which only the user's words describe. */
export const makesNew = ({ fields = [] }: Evidence): boolean => fields.some(({ find, optional }) => !find && !optional);

export const evidenceIn = (situation: Situation): Promise<Evidence[]> =>
  Promise.all(Object.keys(situation.tools).map((name) => evidenceFor(name, situation)));

async function evidenceFor(name: string, situation: Situation): Promise<Evidence> {
  const set = ownSetOf(situation.tools[name]);
  if (!set) return { name, finds: [], lacks: [] };
  const fields = set.named;
  const form = await Form.start(fields, { ...situation, name });
  const finds = findsOf(form);
  const [asked] = askedCalls(situation.messages.slice(0, -1));
  const settled = asked?.function.name === name ? asked.fields?.values : undefined;
  const lacks: NamedField[] = [];
  for (const field of fields) {
    if (field.optional || !field.find || settled?.[field.name] || finds.some((find) => find.field === field)) continue;
    const { values, unsure } = await form.read(field, '');
    const isImplied =
      (values.length > 0 && !unsure) || (await form.recall(field)) || (await form.defaultOf(field)).length > 0;
    if (!isImplied) lacks.push(field);
  }
  const isBare = set.size === 1 && Boolean(fields[0]?.byIds);
  return { name, fields, finds, lacks, isBare, sequel: await sequelIn(form) };
}

function findsOf(form: Form): WeighedFind[] {
  const { text, roleOf } = form.request;
  const stemsOf = (words: string) =>
    new Set(wordsOf(words).flatMap(({ folded }) => (roleOf(folded) === 'small' ? [] : folded.slice(0, STEM))));
  const stems = stemsOf(text);
  const isRepeated = ({ unsure, value: { label } }: Find) =>
    (!unsure && wordsOf(label).length > 1) || [...stemsOf(label)].filter((stem) => stems.has(stem)).length > 1;
  return form.fields
    .flatMap((field) => form.candidates(field).map((candidate) => ({ ...candidate, field })))
    .map((find) => ({ ...find, isRepeated: isItem(find) && isRepeated(find) }));
}

export async function weigh(chances: Odds, situation: Situation): Promise<Odds> {
  return weighed(chances, await evidenceIn(situation));
}

export function weighed(chances: Odds, evidence: readonly Evidence[]): Odds {
  const all = evidence.flatMap(({ finds }) => finds);
  const costs = evidence.map((tool) => findingsOf(tool, all).reduce((sum, finding) => sum + COST[finding], 0));
  const noTool = Math.min(COST.noTool, Math.max(0, ...costs)) + (all.some(isItem) ? COST.noTool : 0);
  const weights = [...costs, noTool].map((cost, at) => chances[at] * Math.exp(-cost));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

function findingsOf(tool: Evidence, all: readonly WeighedFind[]): (keyof typeof COST)[] {
  const { fields, finds, lacks, sequel } = tool;
  const findings = lacks
    .slice(0, MOST_LACKS)
    .map((field): keyof typeof COST => (field.byIds ? 'lacksItem' : 'lacksValue'));
  const left = fields ? all.filter((find) => !finds.some((own) => overlap(own, find))) : [];
  const named = left.filter((find) => isItem(find) && !find.unsure);
  if (left.some(isItem)) findings.push(named.length > 0 || makesNew(tool) ? 'leavesItem' : 'leavesPartOfName');
  if (makesNew(tool) && left.some(({ isRepeated }) => isRepeated)) findings.push('repeatsItem');
  if (left.some((find) => !isItem(find) && !find.unsure)) {
    findings.push('leavesValue');
    if (finds.length === 0 && !makesNew(tool)) findings.push('leavesAll');
  }
  return sequel ? [...findings, sequel] : findings;
}
