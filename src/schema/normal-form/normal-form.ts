import type { Language } from '../language/language.js';
import type { NumberDigits } from '../language/number-digits.js';

/**
 * The normal form of a schema: a graph, cyclic where the schema is recursive, in which `$ref`, `allOf`, `not` and the
 * like are already worked in. A value fits a node if it fits one of its shapes. Every shape can be satisfied.
 */
export interface ValueNode {
  /** A JSON Pointer to the subschema that it stands for, or to the first of several. */
  readonly pointer: string;
  shapes: Shape[];
  /** A shape whose least value can be written without coming back to this node. */
  simplest?: Shape;
}

export type Shape = LiteralShape | NumberShape | StringShape | ArrayShape | ObjectShape;

/** A keyword that the mask leaves to the validator, with a JSON Pointer to the schema object that holds it. */
export interface ReportEntry {
  readonly pointer: string;
  readonly keyword: string;
  /** The validator does not check it either: it is misspelt or misplaced, or an unknown format. */
  readonly unchecked?: true;
}

interface Reported {
  /** The keywords that this shape does not enforce. */
  readonly loose: readonly ReportEntry[];
}

/** Constant arrays and objects are array and object shapes, with literals inside. */
export interface LiteralShape extends Reported {
  readonly kind: 'literal';
  readonly value: string | number | boolean | null;
  /** Whether its schema has the keyword `CANDIDATES`. */
  readonly isCandidate?: true;
}

export interface NumberShape extends Reported {
  readonly kind: 'number';
  readonly min: number;
  readonly max: number;
  /** The number is a multiple of each. */
  readonly steps: readonly number[];
  readonly digits: NumberDigits;
}

/** Lengths count code points. */
export interface StringShape extends Reported {
  readonly kind: 'string';
  readonly language: Language;
  readonly min: number;
  readonly max: number;
  /** Where a format has several ways to write a string and they hold different texts, the one that this shape is for. */
  readonly form?: number;
}

export interface ArrayShape extends Reported {
  readonly kind: 'array';
  readonly prefix: readonly ValueNode[];
  /** The items after the prefix. */
  readonly items: ValueNode;
  readonly min: number;
  readonly max: number;
  /** Set only where the items are literals, or strings that can always grow, and there is no prefix. */
  readonly unique: boolean;
  /** At least `min` items fit `match`, which is narrower than `items`. Set only where there is no prefix. */
  readonly contains?: { readonly match: ValueNode; readonly min: number };
}

export interface Property {
  readonly name: string;
  readonly value: ValueNode;
  readonly required: boolean;
  /** The properties that must be there if this one is. */
  readonly needs: readonly string[];
}

/** Undeclared keys that share a schema. No key is in two groups, or in a group and among the properties. */
export interface KeyGroup {
  readonly names: StringShape;
  readonly value: ValueNode;
}

export interface ObjectShape extends Reported {
  readonly kind: 'object';
  readonly properties: readonly Property[];
  readonly others: readonly KeyGroup[];
  readonly min: number;
  readonly max: number;
}
