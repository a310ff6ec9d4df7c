/** Holds values against the normal form, which knows what the schema alone does not: which objects are closed. */
import { childPointer, isObject, type JsonObject } from '../json.js';
import { matches } from '../language/language.js';
import { getOrMake } from '../memo.js';
import { isMultiple } from '../numbers.js';
import { countCodePoints } from '../pattern/pattern.js';
import type { Violation } from '../validate.js';
import type { ArrayShape, ObjectShape, Shape, StringShape, ValueNode } from './normal-form.js';

/** How far a value is from a shape. */
interface Misfit {
  /** Faults other than undeclared keys. */
  readonly faults: number;
  /** A JSON Pointer to each undeclared key. */
  readonly undeclared: readonly string[];
}

const FITS: Misfit = { faults: 0, undeclared: [] };
const WRONG: Misfit = { faults: 1, undeclared: [] };
const NO_SHAPE: Misfit = { faults: Number.MAX_SAFE_INTEGER, undeclared: [] };

const isFit = ({ faults, undeclared }: Misfit): boolean => faults === 0 && undeclared.length === 0;

export function admits(node: ValueNode, value: unknown): boolean {
  return isFit(new Fitting().closest(node, value));
}

/** For a value that fits its schema, the keys that are refused only because their object is closed. */
export function undeclaredKeys(node: ValueNode, value: unknown): Violation[] {
  const { faults, undeclared } = new Fitting().closest(node, value);
  const keyword = 'additionalProperties';
  // Closing can leave a branch with no shape at all, and then there is no key to point at.
  if (faults > 0 && undeclared.length === 0)
    return [{ pointer: '', keyword, message: 'must use only the keys that its schema declares' }];
  return undeclared.map((pointer) => ({ pointer, keyword, message: 'is not allowed' }));
}

/** Finds the shape that a value comes closest to, so that an error can name the keys that are wrong for that one. */
class Fitting {
  private readonly known = new Map<ValueNode, Map<unknown, Misfit>>();

  closest(node: ValueNode, value: unknown): Misfit {
    return getOrMake(
      getOrMake(this.known, node, () => new Map<unknown, Misfit>()),
      value,
      () => {
        let best = NO_SHAPE;
        for (const shape of node.shapes) {
          const misfit = this.against(shape, value);
          if (misfit && (misfit.faults - best.faults || misfit.undeclared.length - best.undeclared.length) < 0)
            best = misfit;
        }
        return best === NO_SHAPE ? WRONG : best;
      },
    );
  }

  /** Undefined where the value is not even of the shape's type, or is a scalar that does not fit. */
  private against(shape: Shape, value: unknown): Misfit | undefined {
    switch (shape.kind) {
      case 'literal':
        return shape.value === value ? FITS : undefined;
      case 'number':
        return typeof value === 'number' &&
          Number.isFinite(value) &&
          isWithin(shape, value) &&
          shape.steps.every((step) => isMultiple(value, step))
          ? FITS
          : undefined;
      case 'string':
        return typeof value === 'string' && holdsText(shape, value) ? FITS : undefined;
      case 'array':
        return Array.isArray(value) ? this.againstArray(shape, value) : undefined;
      case 'object':
        return isObject(value) ? this.againstObject(shape, value) : undefined;
    }
  }

  private againstArray(shape: ArrayShape, items: unknown[]): Misfit {
    const { contains } = shape;
    // An item that `contains` asks for may have the keys that it declares.
    const isMatch = (item: unknown): boolean => contains !== undefined && isFit(this.closest(contains.match, item));
    const members = items.map(
      (item, index) => [index, isMatch(item) ? FITS : this.closest(shape.prefix[index] ?? shape.items, item)] as const,
    );
    const repeats = shape.unique && new Set(items).size < items.length;
    const lacks = contains && items.filter(isMatch).length < contains.min;
    return sum(members, isWithin(shape, items.length) && !repeats && !lacks ? 0 : 1);
  }

  private againstObject(shape: ObjectShape, object: JsonObject): Misfit {
    const properties = new Map(shape.properties.map(({ name, value }) => [name, value]));
    const has = (name: string): boolean => Object.hasOwn(object, name);
    const members = Object.entries(object).map(([key, value]) => {
      const node = properties.get(key) ?? shape.others.find(({ names }) => holdsText(names, key))?.value;
      return [key, node ? this.closest(node, value) : { faults: 0, undeclared: [''] }] as const;
    });
    const missing = shape.properties.filter(({ name, required, needs }) => (has(name) ? !needs.every(has) : required));
    const declaredCount = members.filter(([, { undeclared }]) => undeclared[0] !== '').length;
    return sum(members, missing.length + (isWithin(shape, declaredCount) ? 0 : 1));
  }
}

function sum(members: (readonly [string | number, Misfit])[], own: number): Misfit {
  return {
    faults: members.reduce((total, [, { faults }]) => total + faults, own),
    undeclared: members.flatMap(([key, { undeclared }]) =>
      undeclared.map((pointer) => childPointer('', key) + pointer),
    ),
  };
}

const isWithin = ({ min, max }: { min: number; max: number }, size: number): boolean => size >= min && size <= max;

/** A lone surrogate is in no language, so it stands as the replacement character. */
const holdsText = (shape: StringShape, text: string): boolean =>
  isWithin(shape, countCodePoints(text)) && matches(shape.language, text.toWellFormed());
