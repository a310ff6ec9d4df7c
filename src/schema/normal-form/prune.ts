import { schemaError } from '../schema.js';
import type { ArrayShape, ObjectShape, Property, ReportEntry, Shape, ValueNode } from './normal-form.js';

function membersOf(shape: Shape): ValueNode[] {
  if (shape.kind === 'array') return [...shape.prefix, shape.items, ...(shape.contains ? [shape.contains.match] : [])];
  return shape.kind === 'object' ? [...shape.properties, ...shape.others].map(({ value }) => value) : [];
}

/** The node and all below it, nearest first. */
function nodesUnder(root: ValueNode): Set<ValueNode> {
  const nodes = new Set([root]);
  for (const { shapes } of nodes) for (const shape of shapes) for (const member of membersOf(shape)) nodes.add(member);
  return nodes;
}

/**
 * Takes out, in place, every shape and member that no finite value fits, so that the mask never opens what it cannot
 * close. Returns what the rest leaves to the validator.
 */
export function prune(root: ValueNode): ReportEntry[] {
  const nodes = [...nodesUnder(root)].reverse();
  // A node has a value once one of its shapes needs only members that have. This repeats until no node gains one.
  for (let open = nodes, before = Infinity; open.length < before; ) {
    before = open.length;
    open = open.filter((node) => {
      node.simplest = node.shapes.find(isSatisfiable);
      return !node.simplest;
    });
  }
  if (!root.simplest) {
    throw schemaError(
      'unsatisfiable-schema',
      culprit(root).pointer,
      'admits no value that can be written. Look for an empty `enum` (leave a tool out while its list is empty), keywords that contradict each other, a required member that recurses without end, or a closed object that needs keys it does not declare.',
    );
  }
  for (const node of nodes) {
    const kept = node.shapes.filter(isSatisfiable);
    node.shapes = kept.map(tighten);
    node.simplest &&= node.shapes[kept.indexOf(node.simplest)];
  }

  const report = new Map<string, ReportEntry>();
  for (const { shapes } of nodesUnder(root)) {
    for (const shape of shapes) {
      const parts = shape.kind === 'object' ? [shape, ...shape.others.map(({ names }) => names)] : [shape];
      for (const { loose } of parts) for (const entry of loose) report.set(`${entry.keyword} ${entry.pointer}`, entry);
    }
  }
  return [...report.values()];
}

const hasValue = (node: ValueNode): boolean => node.simplest !== undefined;

function isSatisfiable(shape: Shape): boolean {
  if (shape.kind === 'array')
    return shape.min <= mostItems(shape) && (!shape.contains || hasValue(shape.contains.match));
  if (shape.kind !== 'object') return true;
  const required = shape.properties.filter((property) => property.required);
  if (required.length > shape.max || !required.every(({ value }) => hasValue(value))) return false;
  return shape.min <= required.length || shape.min <= mostProperties(shape, usableProperties(shape));
}

function mostItems({ prefix, items, max, unique }: ArrayShape): number {
  const blocked = prefix.findIndex((item) => !hasValue(item));
  if (blocked >= 0 || !hasValue(items)) return Math.min(max, blocked >= 0 ? blocked : prefix.length);
  return unique && items.shapes[0].kind === 'literal' ? Math.min(max, items.shapes.length) : max;
}

function usableProperties({ properties }: ObjectShape): Property[] {
  const blocked = new Set(properties.filter(({ value }) => !hasValue(value)).map(({ name }) => name));
  return properties.filter(({ name, needs }) => !blocked.has(name) && !needs.some((other) => blocked.has(other)));
}

function mostProperties({ others, max }: ObjectShape, usable: Property[]): number {
  return others.some(({ value }) => hasValue(value)) ? max : Math.min(max, usable.length);
}

const NO_VALUE: ValueNode = { pointer: '', shapes: [] };

/**
 * Drops the members that no value fits, and lowers `max` to match. Room for a member then means that one can be
 * written.
 */
function tighten(shape: Shape): Shape {
  if (shape.kind === 'array') {
    const max = mostItems(shape);
    return {
      ...shape,
      max,
      prefix: shape.prefix.slice(0, max),
      items: max > shape.prefix.length ? shape.items : NO_VALUE,
    };
  }
  if (shape.kind !== 'object') return shape;
  const properties = usableProperties(shape);
  return {
    ...shape,
    properties,
    others: shape.others.filter(({ value }) => hasValue(value)),
    max: mostProperties(shape, properties),
  };
}

/** Follows the members that a value cannot do without, down to the one at fault. */
function culprit(root: ValueNode): ValueNode {
  const path = new Set([root]);
  let last = root;
  for (const node of path) {
    if (node.pointer) last = node;
    const shape = node.shapes.find(({ kind }) => kind === 'object') ?? node.shapes[0];
    const needed =
      shape?.kind === 'object'
        ? shape.properties.filter(({ required }) => required).map(({ value }) => value)
        : shape?.kind === 'array'
          ? membersOf(shape).slice(0, shape.min)
          : [];
    const blocked = needed.find((member) => !hasValue(member));
    if (blocked) path.add(blocked);
  }
  return last;
}
