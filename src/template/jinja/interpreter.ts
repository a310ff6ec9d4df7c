/**
 * Runs the syntax tree that @huggingface/jinja parses. Models are trained on prompts that Python's Jinja rendered, and
 * served by llama.cpp's own Jinja. The library's interpreter differs from both in its printing, its operators and most
 * of its filters, and each difference changes a prompt. So the interpreter is ours. It also bounds a template's work,
 * and reports which values a template uses, which is how its capabilities are probed.
 *
 * Every node evaluates to a `Value`. A statement's value is the text that it prints.
 */
import { type Bounds, RenderBudget } from './budget.js';
import { FILTERS } from './filters.js';
import { globals } from './globals.js';
import { defineMacro } from './macros.js';
import { applyBinary, applyUnary, memberOf, sliceOf } from './operators.js';
import { textOf } from './print.js';
import { Scope } from './scope.js';
import type { Node, NodeOf } from './syntax.js';
import { passes } from './tests.js';
import {
  type Args,
  argsOf,
  isDict,
  isList,
  isTrue,
  itemsOf,
  type Key,
  keyOf,
  numeric,
  tuple,
  type Value,
  wrap,
} from './values.js';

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

const isOrdering = (node: Node): node is NodeOf<'BinaryExpression'> =>
  node.type === 'BinaryExpression' && /^[<>]/.test(node.operator.value);

const filteredName = (node: Node): Node => (node.type === 'FilterExpression' ? filteredName(node.operand) : node);

class Interpreter {
  readonly #onUse: RunOptions['onUse'];
  readonly #budget: RenderBudget;
  /** A `break` or `continue` on its way to its loop. Each block that it passes ends with the text that it has so far. */
  #jump?: Node['type'];

  constructor({ bounds, onUse }: RunOptions) {
    this.#onUse = onUse;
    this.#budget = new RenderBudget(bounds);
  }

  /** A missing node, such as a slice's bound that was left out, is undefined. */
  readonly evaluate = (node: Node | undefined, scope: Scope): Value => {
    this.#budget.spend(1);
    return wrap(node && this.#dataOf(node, scope));
  };

  /** A node's value, or the plain data for it. */
  #dataOf(node: Node, scope: Scope): unknown {
    const evaluate = (child: Node | undefined) => this.evaluate(child, scope);
    switch (node.type) {
      case 'StringLiteral':
      case 'IntegerLiteral':
        return node.value;
      case 'FloatLiteral':
        return numeric(node.value, true);
      case 'ArrayLiteral':
        return node.value.map(evaluate);
      case 'TupleLiteral':
        return tuple(node.value.map(evaluate));
      case 'ObjectLiteral':
        return new Map(Array.from(node.value, ([key, item]) => [keyOf(evaluate(key)), evaluate(item)]));
      case 'Identifier':
        return this.#use(scope.get(node.value), 'read');
      case 'MemberExpression':
        return this.#use(this.#member(node, scope), 'read');
      case 'UnaryExpression':
        return applyUnary(node.operator.value, evaluate(node.argument));
      case 'BinaryExpression':
        return this.#budget.make(this.#binary(node, scope));
      case 'CallExpression':
        return this.#call(node, scope);
      case 'FilterExpression':
        return this.#filter(evaluate(node.operand), node.filter, scope);
      case 'TestExpression': {
        const operand = evaluate(node.operand);
        if (node.test.value === 'string') this.#use(operand, 'string-test');
        return passes(operand, node.test.value) !== node.negate;
      }
      case 'Ternary':
        return evaluate(isTrue(evaluate(node.condition)) ? node.trueExpr : node.falseExpr);
      case 'SelectExpression':
        return isTrue(evaluate(node.test)) ? evaluate(node.lhs) : undefined;

      case 'Program':
        return this.#render(node.body, scope);
      case 'If':
        return this.#render(isTrue(evaluate(node.test)) ? node.body : node.alternate, scope);
      case 'For':
        return this.#loop(node, scope);
      case 'FilterStatement':
        return this.#filter(wrap(this.#render(node.body, scope)), node.filter, scope);
      case 'CallStatement':
        return this.#call(
          node.call,
          scope,
          defineMacro('caller', node.callerArgs ?? [], node.body, scope, this.evaluate),
        );
      case 'Macro':
        return scope.set(node.name.value, defineMacro(node.name.value, node.args, node.body, scope, this.evaluate));
      case 'Set':
        return this.#assign(
          node.assignee,
          node.value ? evaluate(node.value) : wrap(this.#render(node.body, scope)),
          scope,
        );
      case 'Break':
      case 'Continue':
        this.#jump = node.type;
        return undefined;
      case 'Comment':
        return undefined;
      default:
        throw new Error(`Unexpected ${node.type}`);
    }
  }

  #render(statements: Node[], scope: Scope): string {
    this.#budget.spend(1);
    let text = '';
    for (const statement of statements) {
      text += textOf(this.#budget.traverse(this.evaluate(statement, scope)));
      if (this.#jump) break;
    }
    this.#budget.checkLength(text.length);
    return text;
  }

  /** All iterations share one scope, so what one sets is there for the next, and gone after the loop. */
  #loop({ loopvar, iterable, body, defaultBlock }: NodeOf<'For'>, outer: Scope): string {
    const selection = iterable.type === 'SelectExpression' ? iterable : undefined;
    const source = this.#use(this.evaluate(selection?.lhs ?? iterable, outer), 'as-list');
    // As in llama.cpp, two names for each of a dict's items get its key and its value.
    const givesPairs = isDict(source) && loopvar.type === 'TupleLiteral';
    if (!givesPairs && !isList(source) && source.type !== 'ObjectValue' && source.type !== 'UndefinedValue') {
      throw new Error(`Expected an iterable in a for loop, not ${source.type}`);
    }
    const items = itemsOf(givesPairs ? wrap([...source.value]) : source).filter((item) => {
      if (!selection) return true;
      const trial = new Scope(outer);
      this.#assign(loopvar, item, trial);
      return isTrue(this.evaluate(selection.test, trial));
    });

    const scope = new Scope(outer);
    const { length } = items;
    let text = length > 0 ? '' : this.#render(defaultBlock, scope);
    for (const [index, item] of items.entries()) {
      scope.set('loop', {
        index: index + 1,
        index0: index,
        revindex: length - index,
        revindex0: length - index - 1,
        first: index === 0,
        last: index === length - 1,
        length,
        previtem: items[index - 1],
        nextitem: items[index + 1],
      });
      this.#assign(loopvar, item, scope);
      text += this.#render(body, scope);
      if (this.#jump === 'Break') break;
      this.#jump = undefined;
    }
    this.#jump = undefined;
    return text;
  }

  #assign(target: Node, value: Value, scope: Scope): void {
    if (target.type === 'Identifier') scope.set(target.value, value);
    else if (target.type === 'TupleLiteral') {
      if (!isList(value) || value.value.length !== target.value.length) {
        throw new Error(`Cannot unpack this ${value.type} into ${target.value.length} names`);
      }
      for (const [index, name] of target.value.entries()) this.#assign(name, value.value[index], scope);
    } else if (target.type === 'FilterExpression') {
      // In `{% set x | trim %}`, the filters are for the block's text.
      this.#assign(filteredName(target), value, scope);
      this.#assign(filteredName(target), this.evaluate(target, scope), scope);
    } else if (target.type === 'MemberExpression' && !target.computed && target.property.type === 'Identifier') {
      // Jinja sets a member only of a namespace. llama.cpp does it for any dict, and templates made for it rely on that.
      const owner = this.evaluate(target.object, scope);
      if (!isDict(owner)) throw new Error(`Cannot set a member of ${owner.type}`);
      owner.value.set(target.property.value, value);
    } else throw new Error(`Cannot set this ${target.type}`);
  }

  #member({ object, property, computed }: NodeOf<'MemberExpression'>, scope: Scope): Value {
    const owner = this.evaluate(object, scope);
    if (property.type === 'SliceExpression') {
      const bounds = [property.start, property.stop, property.step].map((bound) => this.evaluate(bound, scope));
      return this.#budget.make(sliceOf(owner, bounds));
    }
    const isDotted = !computed && property.type === 'Identifier';
    const key = isDotted ? wrap(property.value) : this.evaluate(property, scope);
    if (key.type === 'IntegerValue') this.#use(owner, 'as-list');
    return memberOf(owner, key, isDotted);
  }

  #binary(node: NodeOf<'BinaryExpression'>, scope: Scope): Value {
    const operator = node.operator.value;
    const left = this.evaluate(node.left, scope);
    if (operator === 'and' || operator === 'or') {
      return isTrue(left) === (operator === 'and') ? this.evaluate(node.right, scope) : left;
    }
    // `a < b < c` means `a < b and b < c`.
    if (isOrdering(node) && isOrdering(node.left)) {
      return left.value ? this.#binary({ ...node, left: node.left.right }, scope) : left;
    }
    const right = this.evaluate(node.right, scope);
    const appendsList = operator === '+' && isList(left) && isList(right);
    if (!appendsList) for (const operand of [left, right]) this.#budget.traverse(operand);
    return applyBinary(left, operator, right);
  }

  #call({ callee, args }: NodeOf<'CallExpression'>, scope: Scope, caller?: Value): Value {
    const given = this.#arguments(args, scope);
    const called = this.evaluate(callee, scope);
    if (called.type !== 'FunctionValue') throw new Error(`Cannot call ${called.type}`);
    return this.#budget.make(wrap(called.value(given, caller)));
  }

  #arguments(nodes: Node[], scope: Scope): Args {
    const positional: Value[] = [];
    const named = new Map<Key, Value>();
    for (const node of nodes) {
      if (node.type === 'KeywordArgumentExpression') named.set(node.key.value, this.evaluate(node.value, scope));
      else if (node.type === 'SpreadExpression' || node.type === 'KeywordSpreadExpression') {
        const spread = this.evaluate(node.argument, scope);
        if (node.type === 'SpreadExpression' && isList(spread)) for (const item of spread.value) positional.push(item);
        else if (node.type !== 'SpreadExpression' && isDict(spread))
          for (const entry of spread.value) named.set(...entry);
        else throw new Error(`Cannot spread ${spread.type}`);
      } else positional.push(this.evaluate(node, scope));
    }
    return argsOf(positional, named);
  }

  #filter(operand: Value, filter: Node, scope: Scope): Value {
    const [callee, args] = filter.type === 'CallExpression' ? [filter.callee, filter.args] : [filter, []];
    return this.#applyFilter(
      operand,
      callee.type === 'Identifier' ? callee.value : callee.type,
      this.#arguments(args, scope),
    );
  }

  #applyFilter(operand: Value, name: string, args: Args): Value {
    const filter = FILTERS.get(name);
    if (!filter) throw new Error(`Unknown filter: ${name}`);
    this.#use(operand, FILTER_USES.get(name) ?? 'read');
    if (!SHALLOW_FILTERS.has(name)) this.#budget.traverse(operand);
    const applyByName = (item: Value, other: string, rest: Value[]) => this.#applyFilter(item, other, argsOf(rest));
    return this.#budget.make(wrap(filter(operand, args, applyByName)));
  }

  #use(value: Value, use: Use): Value {
    this.#onUse?.(value, use);
    return value;
  }
}

/** Renders a parsed template. Whatever goes wrong in it is thrown as a plain `Error`. */
export function runJinja(program: Node, variables: Record<string, unknown>, options: RunOptions): string {
  const scope = new Scope();
  for (const [name, data] of Object.entries({ ...globals(options.now), ...variables })) scope.set(name, data);
  return textOf(new Interpreter(options).evaluate(program, scope));
}
