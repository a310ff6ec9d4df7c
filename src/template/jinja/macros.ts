import { getOrMake } from '../../schema/memo.js';
import { Scope } from './scope.js';
import type { Node, Parameter } from './syntax.js';
import { callable, type Value } from './values.js';

const namesRead = new WeakMap<Node[], Set<string>>();

/** Every identifier in a piece of the syntax tree. */
function identifiersIn(part: unknown, found = new Set<string>()): Set<string> {
  const node = part as Node | null;
  if (node?.type === 'Identifier') found.add(node.value);
  else if (node && typeof node === 'object') {
    for (const child of node instanceof Map ? node : Object.values(node)) identifiersIn(child, found);
  }
  return found;
}

/**
 * The function that a macro, or the body of a `call` block, stands for. It sees the variables around its definition. As
 * in Jinja, it takes surplus arguments only if its body names `varargs` or `kwargs`.
 */
export function defineMacro(
  name: string,
  parameters: readonly Parameter[],
  body: Node[],
  outer: Scope,
  evaluate: (node: Node, scope: Scope) => Value,
): Value {
  const reads = getOrMake(namesRead, body, () => identifiersIn(body));
  return callable(({ positional, named }, caller) => {
    const scope = new Scope(outer);
    const surplus = new Map(named);
    const defaults = new Map<string, Node>();
    // The body of a `call` block keeps the `caller` of the macro that it stands in.
    if (name !== 'caller') scope.set('caller', caller);
    scope.set('varargs', positional.slice(parameters.length));
    const bound = parameters.map((parameter, index) => {
      const key = parameter.type === 'Identifier' ? parameter.value : parameter.key.value;
      const given = positional[index] ?? surplus.get(key);
      if (index >= positional.length) surplus.delete(key);
      if (!given && parameter.type !== 'Identifier') defaults.set(key, parameter.value);
      return [key, given] as const;
    });
    if (
      (surplus.size > 0 && !reads.has('kwargs')) ||
      (positional.length > parameters.length && !reads.has('varargs'))
    ) {
      throw new Error(`The macro ${name} was given an argument that it does not take`);
    }
    scope.set('kwargs', surplus);
    for (const [key, given] of bound) scope.set(key, given);
    // A default may name another parameter, so all are bound first.
    for (const [key, node] of defaults) scope.set(key, evaluate(node, scope));
    return evaluate({ type: 'Program', body }, scope);
  });
}
