/**
 * A schema library checks a value after the validator has, and runs the schema's regular expressions natively. One can
 * backtrack for ever even on a value that fits: in a branch of a union that the value does not take, or on its way to a
 * match. So while the library runs, each of those that its schema holds answers `test` through `Pattern`, which gives the
 * same answer in bounded time.
 */
import { withAllowance } from '../language/allowance.js';
import { getOrMake } from '../memo.js';
import { patternOf, sourceOf } from '../pattern/pattern.js';
import { valibotExpressions } from './valibot.js';

const expressionsBySchema = new WeakMap<object, RegExp[]>();
/** How many checks that have not ended yet rely on each expression. */
const users = new WeakMap<RegExp, number>();

/** The regular expressions in a Zod or Valibot schema. ArkType compiles its own into code, out of reach. */
function expressionsIn(schema: object): RegExp[] {
  const parts = new Set<object>('_zod' in schema ? [schema] : valibotExpressions.get(schema));
  for (const part of parts) {
    const { def, innerType } = (part as { _zod?: { def: object; innerType?: object } })._zod ?? {};
    // Zod's `defaultValue` is a getter that may call the app's function, which must not run before its time.
    const members = def
      ? [def, innerType]
      : Object.keys(part).map((key) => key !== 'defaultValue' && Reflect.get(part, key));
    for (const member of members) if (typeof member === 'object' && member !== null) parts.add(member);
  }
  return [...parts].filter((part): part is RegExp => part instanceof RegExp && !part.flags.includes('v'));
}

function boundedTest(this: RegExp, text: string): boolean {
  return withAllowance((allowance) => {
    const isMatch = patternOf(sourceOf(this)).test(String(text));
    if (allowance.testing < 0) throw new Error(`It takes too long to check against ${this}. Write a shorter text.`);
    return isMatch;
  });
}

/** Runs a library's own check of a value against `schema`. */
export async function withBoundedPatterns<Result>(
  schema: object,
  check: () => Result | Promise<Result>,
): Promise<Result> {
  const expressions = getOrMake(expressionsBySchema, schema, () => expressionsIn(schema));
  const count = (change: number): void => {
    for (const expression of expressions) {
      const total = (users.get(expression) ?? 0) + change;
      users.set(expression, total);
      if (total > 0) Reflect.defineProperty(expression, 'test', { value: boundedTest, configurable: true });
      else Reflect.deleteProperty(expression, 'test');
    }
  };
  count(1);
  try {
    return await withAllowance(check);
  } finally {
    count(-1);
  }
}
