/** A call's fields while they are being filled, from the model's words or from the user's answer. */
import type { Scene } from '../plan/tools/field-set.js';
import type { FilledFields, KeptValue } from '../template/filled-fields.js';
import { type Candidate, type Find, findCandidates, findEverywhere, isNumber, recalled } from './candidates.js';
import { type FieldRequest, MOST_CHOICES, type NamedField, type Reading } from './field.js';
import { knowing, requestOf, toolWords, verbsIn, wordSet } from './request.js';
import { overlap, type Span } from './text/words.js';
import { blamingField, copyOf, distinct, isSameValue, keep, restore } from './values.js';

export type Written = Readonly<Record<string, unknown>>;

/** What the model wrote for the members that are no fields. */
export const otherMembers = (fields: readonly NamedField[], written: Written): [string, unknown][] =>
  Object.entries(written).filter(([key]) => !fields.some(({ name }) => name === key));

/** Words of the message that a field has taken. */
interface Claim extends Span {
  readonly field: NamedField;
  readonly values: readonly KeptValue[];
}

interface Question {
  readonly field: string;
  readonly values: readonly KeptValue[];
  /** The user's words fit each of the values, and no other. */
  readonly isTie?: boolean;
}

export class Form {
  readonly values = new Map<string, readonly KeptValue[]>();
  /** The fields to ask for, each with the values that might be meant. One that takes `many` may be here twice. */
  open: Question[] = [];
  readonly claims: Claim[] = [];
  readonly fields: readonly NamedField[];
  readonly scene: Scene;
  readonly request: FieldRequest;
  readonly #candidates: ReadonlyMap<string, readonly Candidate[]>;
  #everywhere?: Promise<Find[]>;

  /** `known` are words that the call accounts for in other ways. */
  static async start(fields: readonly NamedField[], scene: Scene, known: ReadonlySet<string> = new Set()) {
    const request = knowing(await requestOf(fields, scene), known);
    return new Form(fields, scene, request, await findCandidates(scene.name, fields, request));
  }

  constructor(
    fields: readonly NamedField[],
    scene: Scene,
    request: FieldRequest,
    candidates: ReadonlyMap<string, readonly Candidate[]>,
  ) {
    this.fields = fields;
    this.scene = scene;
    this.request = request;
    this.#candidates = candidates;
  }

  has({ name }: NamedField): boolean {
    return this.values.has(name) || this.open.some(({ field }) => field === name);
  }

  /**
   * Whether a field has taken this value from these words already, or any value from this number. One day cannot be both
   * the first and the last, nor one "4" both the time and the room.
   */
  isTaken(span: Span, values: readonly KeptValue[]): boolean {
    return this.claims.some(
      (claim) =>
        (overlap(claim, span) && isNumber(span, this.request.text)) ||
        (overlap(claim, span) && claim.values.some((one) => values.some((other) => isSameValue(one, other)))),
    );
  }

  found({ name }: NamedField): readonly Candidate[] {
    return this.#candidates.get(name) ?? [];
  }

  /** A field's candidates that are still to be had. */
  candidates(field: NamedField): Candidate[] {
    return this.found(field).filter((candidate) => !this.isTaken(candidate, [candidate.value]));
  }

  /** What the fields of all of the chat's tools find in the message. */
  foundByAnyTool(): Promise<Find[]> {
    this.#everywhere ??= findEverywhere(this.scene.tools, this.request);
    return this.#everywhere;
  }

  /** The request, in which the tool's verbs and the words that other fields have taken are accounted for. */
  requestFor(field: NamedField): FieldRequest {
    const others = this.claims.filter((claim) => claim.field !== field);
    const labels = wordSet(this.found(field).map(({ value }) => value.label));
    const verbs = field.find ? verbsIn(this.request.text, this.scene).filter((verb) => !labels.has(verb)) : [];
    return knowing(
      this.request,
      wordSet([...verbs, ...others.map(({ start, end }) => this.request.text.slice(start, end))]),
    );
  }

  defaultOf(field: NamedField): Promise<KeptValue[]> {
    return blamingField(this.scene.name, field, async () => {
      const value = await field.default?.();
      return value === undefined || value === null ? [] : [keep(field, value)];
    });
  }

  /** The value of the exchange before, for a field that finds none in this message. */
  async recall(field: NamedField): Promise<KeptValue | undefined> {
    if (this.candidates(field).length > 0) return undefined;
    const found = this.fields.flatMap((other) => this.found(other));
    const { name, tools } = this.scene;
    const usual = [...toolWords(name, tools[name])].filter((word) => this.request.text.includes(word));
    const known = wordSet([...usual, ...found.map(({ start, end }) => this.request.text.slice(start, end))]);
    return recalled(this.scene, field, knowing(this.requestFor(field), known));
  }

  read(field: NamedField, words: string): Promise<Reading<KeptValue>> {
    return blamingField(this.scene.name, field, async () => {
      const reading = (await field.read?.(words, this.requestFor(field))) ?? { values: [] };
      const values = reading.together ? reading.values : reading.values.slice(0, MOST_CHOICES + 1);
      return { ...reading, values: values.map((value) => keep(field, value)) };
    });
  }

  /** What the words at a place stand for. */
  async readAt(field: NamedField, span: Span): Promise<Reading<KeptValue>> {
    if (field.read) return this.read(field, this.request.text.slice(span.start, span.end));
    return { values: this.candidates(field).flatMap((candidate) => (overlap(candidate, span) ? candidate.value : [])) };
  }

  /** Settles a field, or else notes that the user must be asked. */
  take(field: NamedField, reading: Reading<KeptValue>, span?: Span): void {
    const { name, many } = field;
    const values = distinct(reading.values);
    const isSettled = !reading.unsure && (values.length === 1 || (reading.together && many));
    const isTie = !reading.unsure && values.length <= MOST_CHOICES;
    if (isSettled) this.values.set(name, distinct([...((many && this.values.get(name)) || []), ...values]));
    else this.open.push({ field: name, values: values.slice(0, MOST_CHOICES), isTie });
    if (span && !reading.unsure) this.claims.push({ start: span.start, end: span.end, field, values });
  }

  /** The form as a history keeps it. A value that has gone meanwhile is asked for again. */
  async finish(written: Written): Promise<FilledFields> {
    const shown = otherMembers(this.fields, written);
    for (const field of this.fields) {
      const kept = this.values.get(field.name);
      if (!kept) continue;
      const now = await restore(this.scene.name, field, kept);
      if (now.includes(undefined)) {
        this.values.delete(field.name);
        this.open = [...this.open.filter((each) => each.field !== field.name), { field: field.name, values: [] }];
      } else {
        const copies = now.map((value, at) => copyOf(value, kept[at]));
        shown.push([field.name, field.many ? copies : copies[0]]);
      }
    }
    const open = this.fields.flatMap((field) =>
      this.open.flatMap(({ field: name, values }) =>
        name === field.name ? { ...questionFor(field, values), values } : [],
      ),
    );
    const { execute, needsApproval } = this.scene.tools[this.scene.name];
    const mayWait = open.length > 0 || !execute || Boolean(needsApproval);
    return {
      version: 1,
      values: Object.fromEntries(this.values),
      open,
      ...(mayWait && { shown: Object.fromEntries(shown) }),
    };
  }
}

/** Choices that have one label are numbered, so that each can be given as the answer. */
function questionFor({ name, ask }: NamedField, values: readonly KeptValue[]) {
  const labels = values.map(({ label }) => label);
  const choices = labels.map((label, at) =>
    labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${label} (${at + 1})`,
  );
  const text = ask ?? `Which ${[...wordSet([name])].join(' ')}?`;
  return { field: name, text, ...(choices.length > 0 && { choices }) };
}
