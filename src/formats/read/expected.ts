import { getOrMake } from '../../schema/memo.js';
import { admits } from '../../schema/normal-form/admits.js';
import type { ObjectShape, Shape, ValueNode } from '../../schema/normal-form/normal-form.js';

/** The shapes that the schema allows for the value being read. */
export type Expected = readonly Shape[];

const propertyIndexes = new WeakMap<ObjectShape, Map<string, ValueNode>>();

function memberNode(shape: ObjectShape, key: string): ValueNode | undefined {
  const index = getOrMake(
    propertyIndexes,
    shape,
    () => new Map(shape.properties.map(({ name, value }) => [name, value])),
  );
  return index.get(key) ?? shape.others.find(({ names }) => fits([names], key))?.value;
}

/** What is allowed at a key of an object, or at an index of an array. */
export function expectedAt(expected: Expected, key: string | number): Expected {
  const shapes = expected.flatMap((shape) => {
    if (typeof key === 'number') return shape.kind === 'array' ? (shape.prefix[key] ?? shape.items).shapes : [];
    return shape.kind === 'object' ? (memberNode(shape, key)?.shapes ?? []) : [];
  });
  return [...new Set(shapes)];
}

/** Whether a string here may be shown before it is whole. Part of an enum's value is not of its type. */
export const takesFreeString = (expected: Expected): boolean => expected.some(({ kind }) => kind === 'string');

export const fits = (expected: Expected, value: unknown): boolean =>
  admits({ pointer: '', shapes: [...expected] }, value);
