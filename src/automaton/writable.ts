import { type Language, matches } from '../schema/language/language.js';
import { intersect } from '../schema/language/operations.js';
import { getOrMake } from '../schema/memo.js';
import type { ObjectShape, ReportEntry, Shape, StringShape, ValueNode } from '../schema/normal-form.js';
import { prune } from '../schema/prune.js';
import { schemaError } from '../schema/schema.js';
import { stringShape } from '../schema/strings.js';
import { freeText, wholeMatch } from './free-text.js';
import type { ArgumentLayout, ValueSyntax } from './grammar.js';

/** What can be written in one place. A missing language stands for any text. */
interface Rules {
  readonly strings?: Language;
  readonly keys?: Language;
  /** The rules for the members of a node's arrays and objects, where they differ. */
  inside?(node: ValueNode): Rules;
}

const BARE_KEY = '[^\\0- \\s:,{}[\\]<="\'()]+';

/** A key between tags may hold spaces, but not at either end. */
const FRAMED_KEY = '[^\\s<>](?:[^\\r\\n<>]*[^\\s<>])?';

/** A copy of the graph without what the syntax cannot write, and a report of the declared names and values among that. */
export function writable(
  node: ValueNode,
  how: ValueSyntax | ArgumentLayout,
): { node: ValueNode; report: ReportEntry[] } {
  const rules = 'values' in how ? layoutRules(how) : syntaxRules(how);
  if (!rules.strings && !rules.keys) return { node, report: [] };
  const restriction = new Restriction();
  const copy = restriction.of(node, rules);
  prune(copy);
  return { node: copy, report: restriction.report };
}

function syntaxRules({ strings, bareKeys }: ValueSyntax): Rules {
  const raw = typeof strings === 'object' ? freeText({ until: [strings.quote] }) : undefined;
  return { strings: raw, keys: bareKeys ? wholeMatch(BARE_KEY) : raw };
}

function layoutRules(layout: ArgumentLayout): Rules {
  const { rawUntil, beforeKey } = layout;
  const nested = syntaxRules(layout.values);
  const isFramed = beforeKey.kind !== 'sequence' || beforeKey.items.length > 0;
  const keys = wholeMatch(isFramed ? FRAMED_KEY : BARE_KEY);
  if (!rawUntil) return { keys, inside: () => nested };
  const raw = freeText({ until: [rawUntil] });
  // Where a value may be a string too, the reader cannot know that it is in JSON, and stops at the first closing tag.
  const cautious = { strings: raw, keys: raw };
  const mayBeString = ({ shapes }: ValueNode): boolean =>
    shapes.some((shape) => shape.kind === 'string' || (shape.kind === 'literal' && typeof shape.value === 'string'));
  const topLevel: Rules = { strings: raw, inside: (node) => (mayBeString(node) ? cautious : nested) };
  return { keys, inside: () => topLevel };
}

class Restriction {
  readonly report: ReportEntry[] = [];
  private readonly copies = new Map<Rules, Map<ValueNode, ValueNode>>();
  private readonly queue: (() => void)[] = [];

  of(root: ValueNode, rules: Rules): ValueNode {
    const copy = this.copy(root, rules);
    for (const fill of this.queue) fill();
    return copy;
  }

  private copy(node: ValueNode, rules: Rules): ValueNode {
    return getOrMake(
      getOrMake(this.copies, rules, () => new Map<ValueNode, ValueNode>()),
      node,
      () => {
        const copy: ValueNode = { pointer: node.pointer, shapes: [] };
        this.queue.push(() => {
          copy.shapes = node.shapes.flatMap((shape) => this.restrict(shape, node, rules) ?? []);
        });
        return copy;
      },
    );
  }

  private restrict(shape: Shape, node: ValueNode, rules: Rules): Shape | undefined {
    const inside = rules.inside?.(node) ?? rules;
    const member = (value: ValueNode): ValueNode => this.copy(value, inside);
    switch (shape.kind) {
      case 'literal':
        return typeof shape.value !== 'string' || this.canWrite(shape.value, rules.strings, node, 'enum')
          ? shape
          : undefined;
      case 'number':
        return shape;
      case 'string':
        return this.restrictText(shape, rules.strings, node);
      case 'array':
        return {
          ...shape,
          prefix: shape.prefix.map(member),
          items: member(shape.items),
          contains: shape.contains && { ...shape.contains, match: member(shape.contains.match) },
        };
      case 'object':
        return this.restrictObject(shape, node, rules.keys ?? inside.keys, member);
    }
  }

  private restrictObject(
    shape: ObjectShape,
    node: ValueNode,
    keys: Language | undefined,
    member: (value: ValueNode) => ValueNode,
  ): ObjectShape {
    const properties = shape.properties.map((property) => {
      const isWritable = this.canWrite(property.name, keys, property.value, 'properties');
      return {
        ...property,
        value: isWritable ? member(property.value) : { pointer: property.value.pointer, shapes: [] },
      };
    });
    const others = shape.others.flatMap(({ names, value }) => {
      const restricted = this.restrictText(names, keys, node);
      return restricted ? [{ names: restricted, value: member(value) }] : [];
    });
    return { ...shape, properties, others };
  }

  private canWrite(text: string, language: Language | undefined, { pointer }: ValueNode, keyword: string): boolean {
    const isWritable = !language || matches(language, text);
    if (!isWritable) this.report.push({ pointer, keyword });
    return isWritable;
  }

  private restrictText(
    shape: StringShape,
    allowed: Language | undefined,
    { pointer }: ValueNode,
  ): StringShape | undefined {
    if (!allowed) return shape;
    const language = intersect(shape.language, allowed);
    if (!language)
      throw schemaError(
        'limit-exceeded',
        pointer,
        "has a pattern that is too large for this model's format. Simplify it.",
      );
    const restricted = stringShape(language, shape.min, shape.max, [], () => [{ pointer, keyword: 'minLength' }]);
    this.report.push(...(restricted?.loose ?? []));
    if (!restricted) this.report.push({ pointer, keyword: 'pattern' });
    return restricted;
  }
}
