/**
 * Models are trained on prompts that Python's Jinja rendered, and served by llama.cpp's own Jinja. @huggingface/jinja
 * differs from both in small ways, and each of those changes a prompt. This folder keeps the library's parser and
 * interpreter, and overrides only what differs. It also bounds a template's work, and reports which values a template
 * uses, which is how its capabilities are probed.
 */
import { Environment, Interpreter } from '@huggingface/jinja';
import { type Bounds, RenderBudget } from './budget.js';
import { BINARY_TESTS, coerceOperand, FILTERS, interpolate, passes } from './filters.js';
import { globals } from './globals.js';
import { methodOf } from './methods.js';
import type { Node } from './parse.js';
import { textOf } from './print.js';
import { argsOf, isAbsent, isDict, isList, type Key, keyOf, type Value, wrap } from './values.js';

type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>;

/** The members of the library's interpreter that are extended here. Most are private, so its version is pinned. */
declare class Library {
  evaluate(node: Node | undefined, scope: Environment): Value;
  renderBlock(statements: Node[], scope: Environment): string;
  renderFor(node: NodeOf<'For'>, scope: Environment): string;
  applyFilter(operand: Value, filter: Node, scope: Environment): Value;
  evaluateArguments(args: Node[], scope: Environment): [Value[], Map<Key, Value>];
}

/** How a template used a value. `'whole'` covers all that is inside it. */
export type Use = 'read' | 'whole' | 'as-list' | 'string-test';

interface RunOptions {
  readonly now: Date;
  readonly bounds: Bounds;
  readonly onUse?: (value: Value, use: Use) => void;
}

const FILTER_USES = new Map<string, Use>([
  ['tojson', 'whole'],
  ['string', 'whole'],
  ['selectattr', 'as-list'],
]);

/** Templates call these on all the messages for each message, and they look at no item. */
const SHALLOW_FILTERS = new Set(['length', 'count', 'first', 'last', 'default', 'd']);

/** Hands the library an operand that has been evaluated already. */
const evaluated = (value: Value): Node => ({ type: 'Evaluated', value });

const isOrdering = (node: Node): node is NodeOf<'BinaryExpression'> =>
  node.type === 'BinaryExpression' && /^[<>]/.test(node.operator.value);

const filteredName = (node: Node): Node => (node.type === 'FilterExpression' ? filteredName(node.operand) : node);

/** A boolean counts as 0 or 1. */
const asNumber = (value: Value): Value => (value.type === 'BooleanValue' ? wrap(Number(value.value)) : value);

/** Comparisons, `%` and the operators on strings. The library's are not Python's. It keeps the rest of arithmetic. */
function operate(left: Value, operator: string, right: Value): string | number | boolean | undefined {
  if (operator === 'not in') return !passes(left, 'in', right);
  if (BINARY_TESTS.has(operator)) return passes(left, operator, right);
  if (operator === '%' && left.type === 'StringValue') {
    return interpolate(left.value, right.type === 'TupleValue' ? right.value : [right]);
  }
  if (operator === '%' && left.type === 'IntegerValue' && right.type === 'IntegerValue' && right.value !== 0) {
    return ((left.value % right.value) + right.value) % right.value;
  }
  const [text, other] = left.type === 'StringValue' ? [left, right] : [right, left];
  if (operator === '~' || (operator === '+' && text.type === 'StringValue')) return textOf(left) + textOf(right);
  const repeats = operator === '*' && text.type === 'StringValue' && other.type === 'IntegerValue';
  return repeats ? text.value.repeat(Math.max(other.value, 0)) : undefined;
}

class ChatInterpreter extends (Interpreter as unknown as typeof Library) {
  readonly #onUse: RunOptions['onUse'];
  readonly #budget: RenderBudget;
  /** A `break` or `continue` on its way to its loop. The library throws them, which loses the text before them. */
  #jump?: Node;
  #loopBody?: Node[];

  constructor({ bounds, onUse }: RunOptions) {
    super();
    this.#onUse = onUse;
    this.#budget = new RenderBudget(bounds);
  }

  override evaluate(node: Node | undefined, scope: Environment): Value {
    this.#budget.spend(1);
    switch (node?.type) {
      case 'Evaluated':
        return node.value as Value;
      case 'Identifier':
        return this.#use(super.evaluate(node, scope), 'read');
      case 'MemberExpression':
        return this.#use(this.#member(node, scope), 'read');
      case 'BinaryExpression':
        return this.#budget.make(this.#binary(node, scope));
      case 'CallExpression':
        return this.#budget.make(super.evaluate(node, scope));
      case 'TestExpression': {
        const operand = this.evaluate(node.operand, scope);
        if (node.test.value === 'string') this.#use(operand, 'string-test');
        return wrap(passes(operand, node.test.value) !== node.negate);
      }
      case 'ObjectLiteral': {
        const entries = [...node.value].map((pair) => pair.map((side) => this.evaluate(side, scope)));
        return wrap(new Map(entries.map(([key, item]) => [keyOf(key), item])));
      }
      case 'Set':
        return this.#assign(node, scope);
      case 'Break':
      case 'Continue':
        this.#jump = node;
        return wrap('');
      default:
        return super.evaluate(node, scope);
    }
  }

  override renderBlock(statements: Node[], scope: Environment): string {
    const isIteration = statements === this.#loopBody;
    // A `break` in the last iteration is thrown only now, when the library has that iteration's text.
    if (isIteration && this.#jump) super.evaluate(this.#takeJump(), scope);
    this.#budget.spend(1);
    let text = '';
    for (const statement of statements) {
      text += textOf(this.#budget.traverse(this.evaluate(statement, scope)));
      if (this.#jump) break;
    }
    if (isIteration && this.#jump?.type === 'Continue') this.#takeJump();
    this.#budget.checkLength(text.length);
    return text;
  }

  override renderFor(node: NodeOf<'For'>, scope: Environment): string {
    const selection = node.iterable.type === 'SelectExpression' ? node.iterable : undefined;
    let items = this.#use(this.evaluate(selection?.lhs ?? node.iterable, scope), 'as-list');
    if (items.type === 'UndefinedValue') items = wrap([]);
    if (node.loopvar.type === 'TupleLiteral') {
      // The library unpacks only lists. llama.cpp also unpacks tuples, and a dict's entries.
      if (isDict(items)) items = wrap([...items.value]);
      else if (isList(items)) items = wrap(items.value.map((item) => (isList(item) ? item.value : item)));
    }
    const outerBody = this.#loopBody;
    this.#loopBody = node.body;
    const iterable = selection ? { ...selection, lhs: evaluated(items) } : evaluated(items);
    const text = super.renderFor({ ...node, iterable }, scope);
    this.#loopBody = outerBody;
    this.#takeJump();
    return text;
  }

  override applyFilter(operand: Value, filter: Node, scope: Environment): Value {
    const [callee, args] = filter.type === 'CallExpression' ? [filter.callee, filter.args] : [filter, []];
    const name = callee.type === 'Identifier' ? callee.value : callee.type;
    this.#use(operand, FILTER_USES.get(name) ?? 'read');
    if (!SHALLOW_FILTERS.has(name)) this.#budget.traverse(operand);
    const own = FILTERS.get(name);
    const applyByName = (item: Value, value: string, rest: Value[]) =>
      this.applyFilter(
        item,
        { type: 'CallExpression', callee: { type: 'Identifier', value }, args: rest.map(evaluated) },
        scope,
      );
    // The library tells `upper` from `upper()`, and knows only the first.
    const filtered = own
      ? wrap(own(operand, argsOf(...this.evaluateArguments(args, scope)), applyByName))
      : super.applyFilter(coerceOperand(name, operand), args.length > 0 ? filter : callee, scope);
    return this.#budget.make(filtered);
  }

  #member(node: NodeOf<'MemberExpression'>, scope: Environment): Value {
    const owner = this.evaluate(node.object, scope);
    const inLibrary = (property: Node) => super.evaluate({ ...node, object: evaluated(owner), property }, scope);
    if (node.property.type === 'SliceExpression') return this.#budget.make(inLibrary(node.property));

    const dotted = !node.computed && node.property.type === 'Identifier' ? node.property.value : undefined;
    const key = dotted === undefined ? this.evaluate(node.property, scope) : wrap(dotted);
    if (key.type === 'IntegerValue') this.#use(owner, 'as-list');
    if (isAbsent(key)) return wrap(undefined);
    // In Jinja `schema.items` is the method, and `schema['items']` the entry. Each falls back on the other.
    const entry = isDict(owner) ? owner.value.get(keyOf(key)) : undefined;
    if (entry && dotted === undefined) return entry;
    const found = methodOf(owner, textOf(key)) ?? entry;
    if (found || isDict(owner) || isAbsent(owner)) return wrap(found);
    return inLibrary(node.computed ? evaluated(key) : node.property);
  }

  /** Jinja sets a member only of a namespace. llama.cpp does it for any dict, and templates made for it rely on that. */
  #assign(node: NodeOf<'Set'>, scope: Environment): Value {
    const { assignee, value } = node;
    if (assignee.type === 'FilterExpression') {
      // In `{% set x | trim %}`, the filters are for the block's text.
      super.evaluate({ ...node, assignee: filteredName(assignee) }, scope);
      return super.evaluate({ ...node, assignee: filteredName(assignee), value: assignee }, scope);
    }
    if (assignee.type !== 'MemberExpression' || assignee.property.type !== 'Identifier' || !value) {
      return super.evaluate(node, scope);
    }
    const owner = this.evaluate(assignee.object, scope);
    if (!isDict(owner) || assignee.computed) throw new Error(`Cannot set this member of ${owner.type}`);
    owner.value.set(assignee.property.value, this.evaluate(value, scope));
    return wrap('');
  }

  #binary(node: NodeOf<'BinaryExpression'>, scope: Environment): Value {
    const operator = node.operator.value;
    if (operator === 'and' || operator === 'or') return super.evaluate(node, scope);
    if (isOrdering(node) && isOrdering(node.left)) {
      // `a < b < c` means `a < b and b < c`.
      const first = this.evaluate(node.left, scope);
      return first.value ? this.#binary({ ...node, left: node.left.right }, scope) : first;
    }
    const [left, right] = [this.evaluate(node.left, scope), this.evaluate(node.right, scope)];
    const appendsList = operator === '+' && isList(left) && isList(right);
    if (!appendsList) for (const operand of [left, right]) this.#budget.traverse(operand);
    const own = operate(left, operator, right);
    return own === undefined
      ? super.evaluate({ ...node, left: evaluated(asNumber(left)), right: evaluated(asNumber(right)) }, scope)
      : wrap(own);
  }

  #takeJump(): Node | undefined {
    const jump = this.#jump;
    this.#jump = undefined;
    return jump;
  }

  #use(value: Value, use: Use): Value {
    this.#onUse?.(value, use);
    return value;
  }
}

/** Renders a parsed template. Whatever goes wrong in it is thrown as a plain `Error`. */
export function runJinja(program: Node, variables: Record<string, unknown>, options: RunOptions): string {
  const scope = new Environment();
  for (const [name, data] of Object.entries({ ...globals(options.now), ...variables })) {
    scope.setVariable(name, wrap(data) as Parameters<Environment['setVariable']>[1]);
  }
  return textOf(new ChatInterpreter(options).evaluate(program, scope));
}
