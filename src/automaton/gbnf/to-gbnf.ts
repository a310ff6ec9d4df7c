/**
 * Prints a grammar in GBNF, the grammar format of llama.cpp. GBNF has no frames to count members or mark keys in, so
 * keys come in a fixed order, and what it cannot say is added to the report.
 */
import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { type Automaton, RAW } from '../../mask/layout.js';
import { getOrMake } from '../../schema/memo.js';
import type {
  ArrayShape,
  NumberShape,
  ObjectShape,
  ReportEntry,
  Shape,
  StringShape,
  ValueNode,
} from '../../schema/normal-form/normal-form.js';
import { freeText, wholeMatch } from '../free-text.js';
import type { ArgumentLayout, Grammar, ValueSyntax } from '../grammar.js';
import { grammarSources } from '../grammar-sources.js';
import {
  formsFor,
  keyForms,
  pythonKeyword,
  rawForm,
  type ScalarStyle,
  type StringForm,
  scalarStyle,
  spellPieces,
  topLevelOf,
} from '../spellings.js';
import { numberSpellings } from './numbers.js';
import { EMPTY, type Expression, either, GbnfRules, quote } from './rules.js';

export interface Gbnf {
  /** A grammar for llama.cpp, whose start rule is `root`. Keys come in the order in which the schema lists them. */
  readonly grammar: string;
  /** All that the grammar leaves to the validator, which is more than the mask does. */
  readonly report: readonly (ReportEntry & { readonly tool?: string })[];
}

/** llama.cpp unrolls a repetition, and refuses one of 2,000 or more. */
const MAX_REPEATS = 1000;

/**
 * Gives the grammar of a compiled schema or a turn in GBNF, for llama-server and other llama.cpp hosts.
 *
 * @example
 * const { grammar, report } = toGbnf(compileSchema({ enum: ['yes', 'no'] }));
 * await fetch('http://localhost:8080/completion', { method: 'POST', body: JSON.stringify({ prompt, grammar }) });
 */
export function toGbnf(source: { readonly automaton: Automaton }): Gbnf {
  const known = grammarSources.get(source?.automaton);
  if (known) {
    const writer = new GbnfWriter();
    return { grammar: writer.write(known.grammar), report: [...known.report, ...writer.report] };
  }
  if (source?.automaton?.open) return { grammar: 'root ::= .*\n', report: [] };
  throw new ToolmaskError('invalid-option', 'Pass toGbnf a turn or a compiled schema as it was made, not a clone.');
}

class GbnfWriter {
  readonly report: Gbnf['report'][number][] = [];
  private readonly rules = new GbnfRules();
  private readonly nodes = new Map<ValueSyntax, Map<ValueNode, Expression>>();
  private readonly queue: (() => void)[] = [];
  private readonly gap = this.rules.named(`(" " | "\\n" [ \\t]{0,${LIMITS.indent}})?`);
  /** The tool whose arguments are being written. */
  private tool: string | undefined;

  write(grammar: Grammar): string {
    const root = this.grammar(grammar);
    this.drain();
    return this.rules.print(root);
  }

  /** Nodes wait in a queue, so that a long chain of references needs no deep stack. */
  private drain(): void {
    for (const define of this.queue) define();
    this.queue.length = 0;
  }

  private leaveToValidator({ pointer }: ValueNode, keyword: string): void {
    const { tool } = this;
    const isKnown = this.report.some(
      (entry) => entry.pointer === pointer && entry.keyword === keyword && entry.tool === tool,
    );
    if (!isKnown) this.report.push(tool === undefined ? { pointer, keyword } : { pointer, keyword, tool });
  }

  private grammar(part: Grammar): Expression {
    switch (part.kind) {
      case 'literal':
      case 'marker':
        return quote(part.text);
      case 'gap':
        return this.rules.named('[ \\n]{0,2}');
      case 'text':
        if (Number.isFinite(part.tokenBudget)) this.leaveToValidator({ pointer: '', shapes: [] }, 'thinking');
        return this.rules.language(freeText(part), RAW);
      case 'pattern':
        return this.rules.language(wholeMatch(part.source), RAW);
      case 'sequence':
        return part.items.map((item) => this.grammar(item)).join(' ') || EMPTY;
      case 'choice':
        return either(part.options.map((option) => this.grammar(option)));
      case 'repeat': {
        const item = this.rules.named(this.grammar(part.item));
        const more = part.max === Infinity ? Infinity : Math.min(part.max - 1, MAX_REPEATS);
        return `${item} ${this.repeated(`${this.grammar(part.separator)} ${item}`, 0, more)}`;
      }
      case 'names':
        return either(Array.from(part.entries, ([name, rest]) => this.call(name, part.spell(name), rest)));
      case 'value':
        return this.value(part.node, part.syntax);
      case 'arguments':
        return either(part.node.shapes.map((shape) => this.argumentList(part.node, shape as ObjectShape, part.layout)));
    }
  }

  private call(name: string, spelling: string, rest: Grammar): Expression {
    this.drain();
    this.tool = name;
    const call = this.rules.named(`${quote(spelling)} ${this.grammar(rest)}`);
    this.drain();
    this.tool = undefined;
    return call;
  }

  private repeated(item: Expression, min: number, max: number): Expression {
    return max === 0 ? EMPTY : `${this.rules.named(item)}{${min},${max === Infinity ? '' : max}}`;
  }

  /** The bounds that llama.cpp can unroll. The others are reported. */
  private bounds(node: ValueNode, min: number, max: number, suffix: string, limit = MAX_REPEATS): [number, number] {
    if (min > limit) this.leaveToValidator(node, `min${suffix}`);
    if (max > limit && max < Infinity) this.leaveToValidator(node, `max${suffix}`);
    return [min > limit ? 0 : min, max > limit ? Infinity : max];
  }

  private value(node: ValueNode, syntax: ValueSyntax): Expression {
    return getOrMake(
      getOrMake(this.nodes, syntax, () => new Map<ValueNode, Expression>()),
      node,
      () => {
        const [name, define] = this.rules.declare();
        this.queue.push(() => define(this.union(node, syntax, scalarStyle(syntax))));
        return name;
      },
    );
  }

  private union(node: ValueNode, syntax: ValueSyntax, style: ScalarStyle): Expression {
    return either(node.shapes.map((shape) => this.shape(node, shape, syntax, style)));
  }

  private shape(node: ValueNode, shape: Shape, syntax: ValueSyntax, style: ScalarStyle): Expression {
    const comma = `"," ${this.gap}`;
    switch (shape.kind) {
      case 'literal': {
        if (typeof shape.value === 'string') return this.name(shape.value, style.strings);
        const python = style.python && pythonKeyword(shape.value);
        return either([JSON.stringify(shape.value), ...(python ? [python] : [])].map(quote));
      }
      case 'number':
        return this.number(node, shape);
      case 'string':
        return this.string(node, shape, style.strings);
      case 'array':
        return `"[" ${this.gap} ${this.items(node, shape, syntax, comma)} "]"`;
      case 'object': {
        const members = this.members(
          node,
          shape,
          keyForms(syntax),
          comma,
          (key, member) => `${key} ":" " "? ${this.value(member, syntax)}`,
          this.gap,
        );
        return `"{" ${this.gap} ${members} "}"`;
      }
    }
  }

  private number(node: ValueNode, { min, max, steps }: NumberShape): Expression {
    const exact = numberSpellings(min, max, steps);
    if (exact?.length) return this.rules.language(exact, RAW);
    this.leaveToValidator(node, 'multipleOf');
    return this.rules.language(numberSpellings(min, max, []) ?? [], RAW);
  }

  private name(text: string, forms: readonly StringForm[]): Expression {
    return either(
      forms.map(({ open, close, quoting }) => {
        const usual = spellPieces(text, quoting).map(([spelling]) => spelling);
        return `${this.grammar(open)} ${quote(usual.join(''))} ${this.grammar(close)}`;
      }),
    );
  }

  private string(node: ValueNode, shape: StringShape, forms: readonly StringForm[]): Expression {
    const { language, min, max } = shape;
    const isLoop = language.length === 1 && language[0].edges.length > 0;
    const bounds = this.bounds(node, min, max, 'Length', isLoop ? MAX_REPEATS : 0);
    const content = (quoting: number): Expression =>
      isLoop
        ? this.repeated(this.rules.oneOf(language[0].edges, quoting), ...bounds)
        : max === 0
          ? EMPTY
          : this.rules.language(language, quoting);
    return either(
      formsFor(shape, forms).map(
        ({ open, close, quoting }) => `${this.grammar(open)} ${content(quoting)} ${this.grammar(close)}`,
      ),
    );
  }

  private items(node: ValueNode, shape: ArrayShape, syntax: ValueSyntax, comma: Expression): Expression {
    if (shape.unique) this.leaveToValidator(node, 'uniqueItems');
    if (shape.contains) this.leaveToValidator(node, 'contains');
    if (shape.max === 0) return EMPTY;
    const [first, ...others] = shape.prefix.length > 0 ? shape.prefix : [shape.items];
    const listed = others.length + 1;
    const rest = this.bounds(node, Math.max(shape.min - listed, 0), shape.max - listed, 'Items');
    let tail = rest[1] === 0 ? EMPTY : this.repeated(`${comma} ${this.value(shape.items, syntax)}`, ...rest);
    for (let index = others.length - 1; index >= 0; index--) {
      tail = this.rules.named(
        `(${comma} ${this.value(others[index], syntax)} ${tail})${index + 1 < shape.min ? '' : '?'}`,
      );
    }
    return `(${this.value(first, syntax)} ${tail} ${this.gap})${shape.min > 0 ? '' : '?'}`;
  }

  private argumentList(node: ValueNode, shape: ObjectShape, layout: ArgumentLayout): Expression {
    const [beforeKey, afterKey, afterValue] = [layout.beforeKey, layout.afterKey, layout.afterValue].map((part) =>
      this.grammar(part),
    );
    const member = (key: Expression, value: ValueNode): Expression =>
      `${beforeKey} ${key} ${afterKey} ${this.union(value, layout.values, topLevelOf(layout))} ${afterValue}`;
    return this.members(node, shape, [rawForm('')], this.grammar(layout.separator), member, EMPTY);
  }

  private members(
    node: ValueNode,
    shape: ObjectShape,
    keys: readonly StringForm[],
    separator: Expression,
    member: (key: Expression, value: ValueNode) => Expression,
    after: Expression,
  ): Expression {
    const { properties, others, min, max } = shape;
    if (max === 0) return EMPTY;
    if (min > properties.filter(({ required }) => required).length) this.leaveToValidator(node, 'minProperties');
    if (max < (others.length > 0 ? Infinity : properties.length)) this.leaveToValidator(node, 'maxProperties');
    if (properties.some(({ needs }) => needs.length > 0)) this.leaveToValidator(node, 'dependentRequired');

    const other =
      others.length > 0 &&
      this.rules.named(either(others.map(({ names, value }) => member(this.string(node, names, keys), value))));
    // `tail` is what may follow a member, and `head` the same where no member came before.
    let tail = other ? this.rules.named(`(${separator} ${other})* ${after}`) : after;
    let head = other ? `(${other} ${tail})?` : EMPTY;
    for (const { name, value, required } of properties.toReversed()) {
      const own = this.rules.named(member(this.name(name, keys), value));
      head = this.rules.named(required ? `${own} ${tail}` : `${own} ${tail} | ${head}`);
      tail = this.rules.named(`(${separator} ${own})${required ? '' : '?'} ${tail}`);
    }
    return head;
  }
}
