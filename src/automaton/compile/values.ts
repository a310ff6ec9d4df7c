/**
 * Compiles the nodes of a schema's graph. Each node becomes a subroutine, which is compiled once and may call itself.
 *
 * An object's keys may come in any order, which would take a state for every subset of them in a plain automaton. Here
 * an object is one loop, and its frame keeps the score:
 *
 *     {  key : value  ,  key : value  …  }
 *        └ IF_UNSEEN  └ IF_OWING_OR_ROOM └ IF_COMPLETE
 *
 * A declared key is offered only while its seen bit is clear, a comma only while another member may follow, and the
 * closing brace only once nothing is owed. Arrays are counted in the same way, so a large bound costs no instructions.
 */
import * as Op from '../../mask/instructions.js';
import { getOrMake } from '../../schema/memo.js';
import { admits } from '../../schema/normal-form/admits.js';
import type { ArrayShape, ObjectShape, Property, ValueNode } from '../../schema/normal-form/normal-form.js';
import { canAlwaysGrow } from '../../schema/normal-form/string-shapes.js';
import type { ArgumentLayout, Grammar, ValueSyntax } from '../grammar.js';
import {
  canBeBare,
  firstText,
  hasOwnLines,
  keyForms,
  rawForm,
  type ScalarStyle,
  type StringForm,
  scalarStyle,
  topLevelOf,
  withoutFirstCharacter,
} from '../spellings.js';
import type { Address, Assembler } from './assembler.js';
import { ScalarCompiler } from './scalars.js';
import { whitespace } from './whitespace.js';

/** Writes a piece of program that goes on at `next`. */
type Piece = (next: Address) => Address;

/** What stands around the members of an object, or of an argument list. */
interface MemberStyle {
  readonly keys: readonly StringForm[];
  readonly beforeKey: Piece;
  readonly separator: Piece;
  /** From the end of the key to the end of the member. */
  value(node: ValueNode, next: Address): Address;
}

const FIRST_VISIBLE = 0x21;

/** Compiles values in one syntax. */
export class ValueCompiler {
  private readonly assembler: Assembler;
  private readonly syntax: ValueSyntax;
  private readonly grammar: (grammar: Grammar, next: Address) => Address;
  private readonly scalars: ScalarStyle;
  private readonly scalar: ScalarCompiler;
  private readonly members: MemberStyle;
  /** The RETURN that ends every subroutine. */
  private readonly back: Address;
  /** The calls to each node, whose targets are set once it is compiled. */
  private readonly calls = new Map<ValueNode, Address[]>();

  constructor(assembler: Assembler, syntax: ValueSyntax, grammar: (grammar: Grammar, next: Address) => Address) {
    this.assembler = assembler;
    this.syntax = syntax;
    this.grammar = grammar;
    this.back = assembler.emit(Op.RETURN);
    this.scalars = scalarStyle(syntax);
    this.scalar = new ScalarCompiler(assembler, syntax, grammar);
    this.members = {
      keys: keyForms(syntax),
      beforeKey: (next) => next,
      separator: (next) => this.comma(next),
      value: (node, next) => {
        const colon = assembler.literal(':', this.space(syntax.spaced ? ' ' : '', this.value(node, next)));
        return syntax.bareKeys ? colon : this.space('', colon);
      },
    };
  }

  value(node: ValueNode, next: Address): Address {
    // A lone string or number needs no frame.
    if (node.shapes.length === 1 && (node.shapes[0].kind === 'string' || node.shapes[0].kind === 'number'))
      return this.union(node, this.scalars, next);
    const call = this.assembler.emit(Op.CALL, next, 0, seenWords(node));
    getOrMake(this.calls, node, () => []).push(call);
    return call;
  }

  argumentList(node: ValueNode, layout: ArgumentLayout, next: Address): Address {
    const { assembler, grammar } = this;
    const topLevel = topLevelOf(layout);
    const style: MemberStyle = {
      keys: [rawForm(firstText(layout.afterKey)[0])],
      beforeKey: (rest) => grammar(layout.beforeKey, rest),
      separator: (rest) => grammar(layout.separator, rest),
      value: (member, rest) => {
        const call = assembler.emit(
          Op.CALL,
          grammar(layout.afterValue, rest),
          this.union(member, topLevel, this.back),
          seenWords(member),
        );
        // An empty string needs no line of its own.
        const skipsLine = hasOwnLines(layout) && admits(member, '');
        const empty = skipsLine ? [grammar(withoutFirstCharacter(layout.afterValue), rest)] : [];
        return grammar(layout.afterKey, assembler.fork([call, ...empty]));
      },
    };
    const lists = node.shapes.map((shape) => this.memberList(shape as ObjectShape, style, this.back, this.back));
    return assembler.emit(Op.CALL, next, assembler.fork(lists), seenWords(node));
  }

  /** Compiles the nodes that were called. They may call more, which join the map while it is being read. */
  finish(): void {
    const starts = new Map<ValueNode, Address>();
    for (const node of this.calls.keys()) starts.set(node, this.union(node, this.scalars, this.back));
    for (const [node, start] of starts)
      for (const call of this.calls.get(node) ?? []) this.assembler.patch(call, Op.CALL_TARGET, start);
  }

  private union({ shapes, simplest }: ValueNode, style: ScalarStyle, next: Address): Address {
    const targets = this.scalar.anyOf(shapes, style, next);
    for (const shape of shapes) {
      if (shape.kind !== 'array' && shape.kind !== 'object') continue;
      const container = shape.kind === 'array' ? this.array(shape, next) : this.object(shape, next);
      // At the limit of nesting, only the shape that is sure to come to an end may be opened.
      targets.push(shape === simplest ? container : this.assembler.emit(Op.IF_SHALLOW, container));
    }
    return this.assembler.fork(targets);
  }

  private array(shape: ArrayShape, next: Address): Address {
    const { assembler } = this;
    const { prefix, items, min, max, unique, contains } = shape;
    const owed = contains?.min ?? 0;
    const counts = min > 0 || max < Infinity;
    const counted = (isOwed: number, item: Address): Address =>
      counts ? assembler.emit(Op.ADD_MEMBER, item, isOwed, Op.NO_BIT) : item;
    const bracket = assembler.literal(']', next);
    const close = assembler.emit(Op.IF_COMPLETE, this.between('', bracket), owed, min);
    const pastBounds = (...wanted: Address[]): Address => assembler.emit(Op.IF_PAST_BOUNDS, assembler.fork(wanted));
    const otherLength = counts ? [pastBounds(this.comma(next), this.between('', bracket))] : [];
    const after = (item: Address | undefined): Address => {
      const more = item === undefined ? [] : [assembler.emit(Op.IF_OWING_OR_ROOM, this.comma(item), owed, max, min)];
      return assembler.fork([...more, ...otherLength, close]);
    };

    const restItem = (again: Address): Address => {
      const then = after(again);
      if (unique) {
        const [item] = this.scalar.anyOf(items.shapes, this.scalars, then, true);
        return items.shapes[0].kind === 'literal' ? item : counted(0, item);
      }
      const any = counted(0, this.value(items, then));
      if (!contains) return any;
      return assembler.fork([
        assembler.emit(Op.IF_OWING, counted(1, this.value(contains.match, then)), owed),
        assembler.emit(Op.IF_ROOM, any, owed, max, min),
      ]);
    };
    let item = max > prefix.length ? assembler.loop(restItem) : undefined;
    for (const node of prefix.toReversed()) item = counted(0, this.value(node, after(item)));
    const empty = min === 0 ? bracket : pastBounds(bracket);
    return assembler.literal(
      '[',
      this.between(
        '',
        item === undefined ? empty : assembler.fork([assembler.emit(Op.IF_OWING_OR_ROOM, item, owed, max, min), empty]),
      ),
    );
  }

  private object(shape: ObjectShape, next: Address): Address {
    const brace = this.assembler.literal('}', next);
    if (shape.max === 0) return this.assembler.literal('{', this.space('', brace));
    return this.assembler.literal(
      '{',
      this.between('', this.memberList(shape, this.members, brace, this.between('', brace))),
    );
  }

  /** Writes the loop over an object's members. Required keys have the first seen bits, and optional ones the rest. */
  private memberList(shape: ObjectShape, style: MemberStyle, ifEmpty: Address, afterLast: Address): Address {
    const { assembler } = this;
    const { properties, others, min, max } = shape;
    if (max === 0) return ifEmpty;
    const required = properties.filter((property) => property.required);
    const optional = properties.filter((property) => !property.required);
    const owed = required.length;
    const hasNeeds = optional.some(({ needs }) => needs.length > 0);
    // At the limit of nesting an object takes no more members than it must, unless one of its keys may need others.
    const deepMax = hasNeeds ? max : min;
    const bits = new Map<string, number>();

    const afterMember = assembler.emit(Op.FORK);
    const property =
      (isOwed: number) =>
      ({ name, value }: Property, bit: number): Address => {
        bits.set(name, bit);
        return assembler.emit(Op.ADD_MEMBER, style.value(value, afterMember), isOwed, bit);
      };
    const extras = others.map(({ names, value }) =>
      this.scalar.string(
        names,
        style.keys,
        assembler.emit(Op.ADD_MEMBER, style.value(value, afterMember), 0, Op.NO_BIT),
        canAlwaysGrow(names),
      ),
    );
    if (optional.length > 0) extras.unshift(this.declaredKey(optional, style.keys, owed, property(0)));
    const keys = owed > 0 ? [this.declaredKey(required, style.keys, 0, property(1))] : [];
    if (extras.length > 0) keys.push(assembler.emit(Op.IF_ROOM, assembler.fork(extras), owed, max, deepMax));
    const member = style.beforeKey(assembler.fork(keys));

    let close = afterLast;
    for (const { name, needs } of hasNeeds ? optional : [])
      for (const other of needs) close = assembler.emit(Op.IF_NEED_MET, close, bits.get(name), bits.get(other));
    const more = assembler.emit(Op.IF_OWING_OR_ROOM, style.separator(member), owed, max, deepMax);
    assembler.patch(afterMember, Op.NEXT, assembler.fork([more, assembler.emit(Op.IF_COMPLETE, close, owed, min)]));
    return assembler.fork([
      assembler.emit(Op.IF_OWING_OR_ROOM, member, owed, max, deepMax),
      ...(owed === 0 && min === 0 ? [ifEmpty] : []),
    ]);
  }

  /** One of the keys, whose seen bits start at `firstBit`. A key that cannot be bare has only the quoted forms. */
  private declaredKey(
    properties: readonly Property[],
    forms: readonly StringForm[],
    firstBit: number,
    after: (property: Property, bit: number) => Address,
  ): Address {
    const quoted = this.syntax.bareKeys ? properties.filter(({ name }) => !canBeBare(name)) : [];
    const rest = properties.filter((property) => !quoted.includes(property));
    return this.assembler.fork([
      ...(rest.length > 0 ? [this.scalar.key(rest, forms, firstBit, after)] : []),
      ...(quoted.length > 0 ? [this.scalar.key(quoted, forms.slice(1), firstBit + rest.length, after)] : []),
    ]);
  }

  private comma(next: Address): Address {
    return this.space('', this.assembler.literal(',', this.between(this.syntax.spaced ? ' ' : '', next)));
  }

  /** Takes at most one space. */
  private space(usual: string, next: Address): Address {
    const { assembler } = this;
    return assembler.gap(assembler.fork([assembler.literal(' ', next), next]), usual, next);
  }

  /** Takes the whitespace that may stand between members, a line break with its indent included. */
  private between(usual: string, next: Address): Address {
    return this.assembler.gap(this.assembler.ascii(whitespace('between'), next, FIRST_VISIBLE), usual, next);
  }
}

/** The words of seen bits that a node's frame needs. */
function seenWords({ shapes }: ValueNode): number {
  let bits = 0;
  for (const shape of shapes) {
    if (shape.kind === 'object') bits = Math.max(bits, shape.properties.length);
    else if (shape.kind === 'array' && shape.unique) bits = Math.max(bits, shape.items.shapes.length);
  }
  return Math.ceil(bits / 32);
}
