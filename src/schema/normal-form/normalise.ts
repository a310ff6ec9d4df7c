/**
 * Builds the graph of normal-form.ts. Each conjunction becomes a node, and each draft that the merger gives for it
 * becomes a shape. This is also where it is decided what the matcher can enforce: a constraint that it could follow
 * only at the risk of a dead end is dropped from the shape, and noted in its `loose`.
 */
import { isObject } from '../json.js';
import { numberDigits } from '../language/number-digits.js';
import { intersect } from '../language/operations.js';
import { getOrMake } from '../memo.js';
import { ANYTHING, type Conjunction, NOTHING } from '../merge/conjunctions.js';
import {
  type ArrayDraft,
  blameFor,
  type DraftShape,
  type NumberDraft,
  type ObjectDraft,
  type StringDraft,
} from '../merge/draft-shapes.js';
import { Merger } from '../merge/merger.js';
import { valueFor } from '../merge/narrow.js';
import type { Schema } from '../schema.js';
import { groupOtherKeys } from './key-groups.js';
import type {
  ArrayShape,
  KeyGroup,
  LiteralShape,
  NumberShape,
  ObjectShape,
  ReportEntry,
  Shape,
  StringShape,
  ValueNode,
} from './normal-form.js';
import { canAlwaysGrow, stringShape } from './string-shapes.js';

export interface NormaliseOptions {
  readonly undeclaredKeys: 'allow' | 'forbid';
  /** The root takes only objects, and only `{}` if its `properties` are empty. */
  readonly toolInput?: boolean;
}

/** The graph of a schema's values, with its shapes that no value fits still in it. */
export function normalise(schema: Schema, { undeclaredKeys, toolInput }: NormaliseOptions): ValueNode {
  const builder = new GraphBuilder(undeclaredKeys === 'forbid' ? 'if-declared' : 'never');
  return builder.build(schema, toolInput === true);
}

class GraphBuilder {
  private readonly merger: Merger;
  private readonly closing: 'never' | 'if-declared';
  private readonly nodes = new Map<Conjunction, ValueNode>();

  constructor(closing: 'never' | 'if-declared') {
    this.closing = closing;
    this.merger = new Merger(closing !== 'never');
  }

  build(schema: Schema, toolInput: boolean): ValueNode {
    const conjunction = this.merger.conjunctions.and(ANYTHING, [schema]);
    const root = toolInput ? this.toolRoot(conjunction) : this.nodeFor(conjunction);
    // Nodes join the map as they are met, so this is a queue: a long chain of references needs no deep stack.
    for (const [each, node] of this.nodes) {
      const shapes = this.shapesOf(this.merger.settle(each, this.closing), node.pointer);
      node.shapes = each.fits.some(({ hasCandidates }) => hasCandidates) ? shapes.map(asCandidate) : shapes;
    }
    return root;
  }

  private toolRoot(conjunction: Conjunction): ValueNode {
    const drafts = this.merger
      .settle(conjunction, 'always')
      .filter((draft) => draft.kind === 'object' || (draft.kind === 'literal' && isObject(draft.value)));
    return { pointer: '', shapes: this.shapesOf(drafts, '') };
  }

  private nodeFor(conjunction: Conjunction): ValueNode {
    return getOrMake(this.nodes, conjunction, () => ({ pointer: conjunction.fits[0]?.pointer ?? '', shapes: [] }));
  }

  private shapesOf(drafts: readonly DraftShape[], pointer: string): Shape[] {
    const shapes: Shape[] = [];
    for (const draft of drafts) {
      const shape = draft.kind === 'literal' ? constantShape(draft.value, pointer) : this.shapeOf(draft);
      if (shape) shapes.push(shape);
    }
    return shapes;
  }

  private shapeOf(draft: NumberDraft | StringDraft | ArrayDraft | ObjectDraft): Shape | undefined {
    if (draft.min > draft.max) return undefined;
    if (draft.kind === 'array') return this.arrayShape(draft);
    if (draft.kind === 'object') return this.objectShape(draft);
    return draft.kind === 'number'
      ? numberShape(draft)
      : stringShape(draft.language, draft.min, draft.max, draft.loose, () => blameFor(draft, 'minLength'));
  }

  private arrayShape(draft: ArrayDraft): ArrayShape {
    const { min, max, prefix } = draft;
    const [contains, ...unenforced] = prefix.length === 0 ? draft.contains : [undefined, ...draft.contains];
    const needsUnique = draft.unique && max > 1;
    const unique = needsUnique && prefix.length === 0 && !contains && this.canTellApart(draft.items);
    return {
      kind: 'array',
      min,
      max,
      prefix: prefix.map((item) => this.nodeFor(item)),
      items: this.nodeFor(draft.items),
      unique,
      contains: contains && {
        match: this.nodeFor(this.merger.conjunctions.both(draft.items, contains.match)),
        min: contains.min,
      },
      loose: [
        ...draft.loose,
        ...unenforced.flatMap((each) => each?.blame ?? []),
        ...(needsUnique && !unique ? blameFor(draft, 'uniqueItems') : []),
      ],
    };
  }

  /** Whether the mask can keep such items unique without a dead end: they are listed, or a string can always go on. */
  private canTellApart(items: Conjunction): boolean {
    const drafts = this.merger.settle(items, this.closing);
    if (drafts.every((draft) => draft.kind === 'literal' && (typeof draft.value !== 'object' || draft.value === null)))
      return true;
    const only = drafts.length === 1 && drafts[0].kind === 'string' ? this.shapeOf(drafts[0]) : undefined;
    return only?.kind === 'string' && canAlwaysGrow(only);
  }

  private objectShape(draft: ObjectDraft): ObjectShape {
    const { conjunctions } = this.merger;
    const needsOf = (names: Iterable<string>): Set<string> => {
      const needed = new Set(names);
      if (draft.needs.size > 0)
        for (const name of needed) for (const other of draft.needs.get(name) ?? []) needed.add(other);
      return needed;
    };
    const required = needsOf(draft.required);
    const named = needsOf([...draft.properties.keys(), ...required, ...draft.needs.keys()]);
    const nameDrafts = draft.names === ANYTHING ? undefined : this.merger.settle(draft.names, 'never');
    for (const name of nameDrafts ?? [])
      if (name.kind === 'literal' && typeof name.value === 'string') named.add(name.value);

    const properties = Array.from(named, (name) => ({
      name,
      value: this.nodeFor(
        !nameDrafts || this.merger.fits(name, draft.names) ? valueFor(draft, name, conjunctions) : NOTHING,
      ),
      required: required.has(name),
      needs: draft.needs.has(name)
        ? [...needsOf([name])].filter((other) => other !== name && !required.has(other))
        : [],
    }));
    const { groups, loose: ungrouped } = groupOtherKeys(draft, named, conjunctions);
    const loose = [...draft.loose, ...ungrouped];
    const others: KeyGroup[] = [];
    for (const { keys, value } of groups) {
      if (value.fits.some(({ never }) => never)) continue;
      for (const names of this.keyShapes(keys, nameDrafts, draft)) others.push({ names, value: this.nodeFor(value) });
    }

    let { min, max } = draft;
    // Only distinct keys count, and the mask can keep undeclared ones apart only if they never run out.
    if (min > required.size + 1 && !others.every(({ names }) => canAlwaysGrow(names))) {
      min = required.size + 1;
      loose.push(...blameFor(draft, 'minProperties'));
    }
    // A key that needs others could take the last place and leave no room for them, so the maximum is not masked.
    if (max < (others.length > 0 ? Infinity : named.size) && properties.some(({ needs }) => needs.length > 0)) {
      max = Infinity;
      loose.push(...blameFor(draft, 'maxProperties'));
    }
    return { kind: 'object', properties, others, min, max, loose };
  }

  /** The keys of a group that `propertyNames` admits. */
  private keyShapes(
    keys: StringShape['language'],
    nameDrafts: readonly DraftShape[] | undefined,
    object: ObjectDraft,
  ): StringShape[] {
    const blame = (): ReportEntry[] => blameFor(object, 'propertyNames');
    if (!nameDrafts) return [{ kind: 'string', language: keys, min: 0, max: Infinity, loose: [] }];
    return nameDrafts.flatMap((name) => {
      if (name.kind !== 'string') return [];
      const language = intersect(keys, name.language);
      return stringShape(language ?? keys, name.min, name.max, language ? name.loose : blame(), blame) ?? [];
    });
  }
}

const asCandidate = (shape: Shape): Shape => (shape.kind === 'literal' ? { ...shape, isCandidate: true } : shape);

function numberShape(draft: NumberDraft): NumberShape | undefined {
  const { min, max } = draft;
  const exact = numberDigits(min, max, draft.steps);
  const steps = exact ? draft.steps : draft.steps.some(Number.isInteger) ? [1] : [];
  const digits = exact ?? numberDigits(min, max, steps);
  const loose = exact ? draft.loose : [...draft.loose, ...blameFor(draft, 'multipleOf')];
  return digits?.language.length ? { kind: 'number', min, max, steps, digits, loose } : undefined;
}

function constantShape(value: unknown, pointer: string): Shape {
  const node = (member: unknown): ValueNode => ({ pointer, shapes: [constantShape(member, pointer)] });
  if (Array.isArray(value)) {
    const { length } = value;
    return {
      kind: 'array',
      prefix: value.map(node),
      items: { pointer, shapes: [] },
      min: length,
      max: length,
      unique: false,
      loose: [],
    };
  }
  if (!isObject(value)) return { kind: 'literal', value: value as LiteralShape['value'], loose: [] };
  const properties = Object.entries(value).map(([name, member]) => ({
    name,
    value: node(member),
    required: true,
    needs: [],
  }));
  return { kind: 'object', properties, others: [], min: 0, max: Infinity, loose: [] };
}
