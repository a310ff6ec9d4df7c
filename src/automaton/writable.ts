/**
 * Raw text has no escapes, so a free string or an undeclared key cannot hold what would end it. This file takes such
 * texts out of a schema's graph. Declared keys and listed values stay, whatever they hold: the reader looks for them first.
 */
import type { Language } from '../schema/language/language.js';
import { intersect } from '../schema/language/operations.js';
import { getOrMake } from '../schema/memo.js';
import type { ObjectShape, ReportEntry, Shape, StringShape, ValueNode } from '../schema/normal-form/normal-form.js';
import { prune } from '../schema/normal-form/prune.js';
import { stringShape, takesString } from '../schema/normal-form/string-shapes.js';
import { schemaError } from '../schema/schema.js';
import { freeText, wholeMatch } from './free-text.js';
import type { ArgumentLayout, ValueSyntax } from './grammar.js';
import { canBeBare, firstText, GAPS_AFTER_TAG, hasOwnLines } from './spellings.js';

/** The texts that each of a place's forms can hold, in the order of spellings.ts. A lone entry holds for every form. */
type Texts = readonly Language[];

/** What can be written in one place. Where `strings` or `keys` is missing, any text can. */
interface WritableTexts {
  readonly strings?: Texts;
  readonly keys?: Texts;
  /** Keys have no quotes and no tags, and no other form. */
  readonly onlyBareKeys?: boolean;
  /** The rules for the members of a node's arrays and objects, where they differ. */
  inside?(node: ValueNode): WritableTexts;
}

/** A key with nothing around it ends at `end`. It neither starts nor ends with a space, nor starts like a string. */
const bareKeys = (end: string): Language =>
  wholeMatch(`[^\\0- \\s${end},})<"'](?:[^\\0-\\x1f${end}]*[^\\0- \\s${end}])?`);

const startOf = (text: string): string => text.replace(/\W/g, '\\$&');

/** A copy of the graph without what the syntax cannot write, and a report of the strings that this leaves out. */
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

function syntaxRules(syntax: ValueSyntax): WritableTexts {
  if (typeof syntax.strings !== 'object') return {};
  const raw = freeText({ until: [syntax.strings.quote] });
  return { strings: [raw], keys: syntax.bareKeys ? [bareKeys(':'), raw] : [raw] };
}

function layoutRules(layout: ArgumentLayout): WritableTexts {
  const { rawUntil, beforeKey, afterKey } = layout;
  const nested = syntaxRules(layout.values);
  const onlyBareKeys = beforeKey.kind === 'sequence' && beforeKey.items.length === 0;
  const keyEnd = firstText(afterKey).trim();
  const keys = [onlyBareKeys ? bareKeys(keyEnd) : freeText({ until: [keyEnd, '\n', '\r'] })];
  if (!rawUntil) return { keys, onlyBareKeys, inside: () => nested };
  // Where a value may be a string too, the reader cannot know that it is in JSON, and stops at the first closing tag.
  const untagged = [freeText({ until: [rawUntil] })];
  const cautious = { strings: untagged, keys: untagged };
  const topLevel: WritableTexts = {
    strings: rawTexts(layout, rawUntil),
    inside: (node) => (takesString(node.shapes) ? cautious : nested),
  };
  return { keys, onlyBareKeys, inside: () => topLevel };
}

function rawTexts(layout: ArgumentLayout, tag: string): Texts {
  if (hasOwnLines(layout)) {
    const until = [`\n${tag}`, ...GAPS_AFTER_TAG.map((gap) => `${tag}${gap}<`)];
    return [freeText({ until, unlessStarts: startOf(tag) })];
  }
  if (!layout.rawBlock) return [freeText({ until: [tag] })];
  const [open, close] = layout.rawBlock;
  return [freeText({ until: [tag], unlessStarts: startOf(open) }), freeText({ until: [close + tag] })];
}

/** Copies a graph, leaving out what cannot be written. Nodes wait in a queue, so a deep graph needs no deep stack. */
class Restriction {
  readonly report: ReportEntry[] = [];
  private readonly copies = new Map<WritableTexts, Map<ValueNode, ValueNode>>();
  private readonly queue: (() => void)[] = [];

  of(root: ValueNode, rules: WritableTexts): ValueNode {
    const copy = this.copy(root, rules);
    for (const fill of this.queue) fill();
    return copy;
  }

  private copy(node: ValueNode, rules: WritableTexts): ValueNode {
    return getOrMake(
      getOrMake(this.copies, rules, () => new Map<ValueNode, ValueNode>()),
      node,
      () => {
        const copy: ValueNode = { pointer: node.pointer, shapes: [] };
        this.queue.push(() => {
          copy.shapes = node.shapes.flatMap((shape) => this.restrict(shape, node, rules));
        });
        return copy;
      },
    );
  }

  private restrict(shape: Shape, node: ValueNode, rules: WritableTexts): Shape | Shape[] {
    const inside = rules.inside?.(node) ?? rules;
    const member = (value: ValueNode): ValueNode => this.copy(value, inside);
    switch (shape.kind) {
      case 'literal':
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
        if (rules.onlyBareKeys) checkBareKeys(shape);
        return {
          ...shape,
          properties: shape.properties.map((property) => ({ ...property, value: member(property.value) })),
          others: shape.others.flatMap(({ names, value }) =>
            this.restrictText(names, rules.keys ?? inside.keys, node).map((part) => ({
              names: part,
              value: member(value),
            })),
          ),
        };
    }
  }

  /** One shape for each form that can hold some of the strings. */
  private restrictText(shape: StringShape, allowed: Texts | undefined, { pointer }: ValueNode): StringShape[] {
    if (!allowed) return [shape];
    const shapes = allowed.flatMap((texts, form) => {
      const language = intersect(shape.language, texts);
      if (!language)
        throw schemaError(
          'limit-exceeded',
          pointer,
          "has a pattern that is too large for this model's format. Simplify it.",
        );
      const restricted = stringShape(language, shape.min, shape.max, [], () => [{ pointer, keyword: 'minLength' }]);
      return restricted ? [{ ...restricted, form: allowed.length > 1 ? form : undefined }] : [];
    });
    this.report.push(...(shapes[0]?.loose ?? [{ pointer, keyword: 'pattern' }]));
    return shapes;
  }
}

function checkBareKeys({ properties }: ObjectShape): void {
  const unwritable = properties.find(({ name }) => !canBeBare(name));
  if (!unwritable) return;
  throw schemaError(
    'invalid-schema',
    unwritable.value.pointer,
    "has a name that this model's format cannot write. Start it with a letter, or use format: 'envelope'.",
  );
}
