import { Environment, Interpreter } from '@huggingface/jinja';
import { BINARY_TESTS, coerceOperand, FILTERS, passes } from './filters.js';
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

export interface RunOptions {
  readonly now: Date;
  /** How many expressions may be evaluated, and how long a string or a list may grow. */
  readonly budget: { readonly steps: number; readonly length: number };
  readonly onUse?: (value: Value, use: Use) => void;
}

/** Making a string or a list costs one step for this many characters or items. */
const [CHARACTERS_PER_STEP, ITEMS_PER_STEP] = [1024, 8];

const FILTER_USES = new Map<string, Use>([
  ['tojson', 'whole'],
  ['string', 'whole'],
  ['selectattr', 'as-list'],
]);

/** Hands the library an operand that has been evaluated already. */
const evaluated = (value: Value): Node => ({ type: 'Evaluated', value });

/** @huggingface/jinja, brought into line with llama.cpp's Jinja, bounded, and reporting which values it uses. */
class ChatInterpreter extends (Interpreter as unknown as typeof Library) {
  readonly #options: RunOptions;
  #steps = 0;
  /** A `break` or `continue` on its way to its loop. The library throws them, which loses the text before them. */
  #jump?: Node;
  #loopBody?: Node[];

  constructor(options: RunOptions) {
    super();
    this.#options = options;
  }

  override evaluate(node: Node | undefined, scope: Environment): Value {
    this.#spend(1);
    switch (node?.type) {
      case 'Evaluated':
        return node.value as Value;
      case 'Identifier':
        return this.#use(super.evaluate(node, scope), 'read');
      case 'MemberExpression':
        return this.#use(this.#member(node, scope), 'read');
      case 'BinaryExpression':
        return this.#weigh(this.#binary(node, scope));
      case 'CallExpression':
        return this.#weigh(super.evaluate(node, scope));
      case 'TestExpression': {
        const operand = this.evaluate(node.operand, scope);
        if (node.test.value === 'string') this.#use(operand, 'string-test');
        return wrap(passes(operand, node.test.value) !== node.negate);
      }
      case 'ObjectLiteral':
        return wrap(
          new Map([...node.value].map(([k, v]) => [keyOf(this.evaluate(k, scope)), this.evaluate(v, scope)])),
        );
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
    if (isIteration && this.#jump) super.evaluate(this.#takeJump(), scope);
    this.#spend(1);
    let text = '';
    for (const statement of statements) {
      text += textOf(this.evaluate(statement, scope));
      if (this.#jump) break;
    }
    if (isIteration && this.#jump?.type === 'Continue') this.#takeJump();
    this.#checkLength(text.length);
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
    const own = FILTERS.get(name);
    // The library tells `upper` from `upper()`, and knows only the first.
    if (!own) return this.#weigh(super.applyFilter(coerceOperand(name, operand), args.length ? filter : callee, scope));
    const applyByName = (item: Value, value: string) => this.applyFilter(item, { type: 'Identifier', value }, scope);
    return this.#weigh(wrap(own(operand, argsOf(...this.evaluateArguments(args, scope)), applyByName)));
  }

  #member(node: NodeOf<'MemberExpression'>, scope: Environment): Value {
    const owner = this.evaluate(node.object, scope);
    const inLibrary = (property: Node) => super.evaluate({ ...node, object: evaluated(owner), property }, scope);
    if (node.property.type === 'SliceExpression') return this.#weigh(inLibrary(node.property));

    const dotted = !node.computed && node.property.type === 'Identifier' ? node.property.value : undefined;
    const key = dotted === undefined ? this.evaluate(node.property, scope) : wrap(dotted);
    if (key.type === 'IntegerValue') this.#use(owner, 'as-list');
    if (isAbsent(owner) || isAbsent(key)) return wrap(undefined);
    // In Jinja `schema.items` is the method, and `schema['items']` the entry. Each falls back on the other.
    const entry = isDict(owner) ? owner.value.get(keyOf(key)) : undefined;
    if (entry && dotted === undefined) return entry;
    const found = methodOf(owner, textOf(key)) ?? entry;
    return found ?? (isDict(owner) ? wrap(undefined) : inLibrary(node.computed ? evaluated(key) : node.property));
  }

  #binary(node: NodeOf<'BinaryExpression'>, scope: Environment): Value {
    const operator = node.operator.value;
    if (operator === 'and' || operator === 'or') return super.evaluate(node, scope);
    const [left, right] = [this.evaluate(node.left, scope), this.evaluate(node.right, scope)];
    if (operator === 'not in') return wrap(!passes(left, 'in', right));
    if (BINARY_TESTS.has(operator)) return wrap(passes(left, operator, right));

    const [text, other] = left.type === 'StringValue' ? [left, right] : [right, left];
    if (operator === '~' || (operator === '+' && text.type === 'StringValue'))
      return wrap(textOf(left) + textOf(right));
    if (operator === '*' && text.type === 'StringValue' && other.type === 'IntegerValue') {
      return wrap(text.value.repeat(Math.max(other.value, 0)));
    }
    return super.evaluate({ ...node, left: evaluated(left), right: evaluated(right) }, scope);
  }

  #takeJump(): Node | undefined {
    const jump = this.#jump;
    this.#jump = undefined;
    return jump;
  }

  #use(value: Value, use: Use): Value {
    this.#options.onUse?.(value, use);
    return value;
  }

  #weigh(value: Value): Value {
    if (value.type === 'StringValue' || isList(value)) {
      this.#checkLength(value.value.length);
      this.#spend(value.value.length / (isList(value) ? ITEMS_PER_STEP : CHARACTERS_PER_STEP));
    }
    return value;
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#options.budget.steps) throw new Error('It does not finish');
  }

  #checkLength(length: number): void {
    if (length > this.#options.budget.length) throw new Error('Its output grows without bound');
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
