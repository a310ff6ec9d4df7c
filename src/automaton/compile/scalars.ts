import * as Op from '../../mask/instructions.js';
import { RAW } from '../../mask/layout.js';
import { type NumberDigits, numberDigits } from '../../schema/language/number-digits.js';
import type { LiteralShape, NumberShape, Shape, StringShape } from '../../schema/normal-form/normal-form.js';
import { wholeMatch } from '../free-text.js';
import type { Grammar, ValueSyntax } from '../grammar.js';
import { formsFor, pythonKeyword, quotesOf, type ScalarStyle, type StringForm, spellPieces } from '../spellings.js';
import { type Address, type Assembler, type Branch, byText, bytesOf } from './assembler.js';

/** An integer with more digits than JavaScript is sure to hold. */
const LONG_INTEGER = '[1-9]\\d{15,39}';

/** Compiles strings, numbers, keywords and keys, each in every spelling that its syntax has for it. */
export class ScalarCompiler {
  private readonly assembler: Assembler;
  private readonly syntax: ValueSyntax;
  private readonly grammar: (grammar: Grammar, next: Address) => Address;

  constructor(assembler: Assembler, syntax: ValueSyntax, grammar: (grammar: Grammar, next: Address) => Address) {
    this.assembler = assembler;
    this.syntax = syntax;
    this.grammar = grammar;
  }

  /** Any of these shapes that is not a container. With `distinct`, it must differ from the array's earlier items. */
  anyOf(shapes: readonly Shape[], style: ScalarStyle, next: Address, distinct = false): Address[] {
    const { assembler } = this;
    const literals = shapes.filter((shape) => shape.kind === 'literal');
    const open = shapes.filter((shape) => shape.kind === 'string' || shape.kind === 'number');
    if (literals.length + open.length === 0) return [];
    const write = (end: Address): Address =>
      assembler.fork([
        ...(literals.length > 0 ? this.literals(literals, style, end, distinct) : []),
        ...open.map((shape) =>
          shape.kind === 'number' ? this.number(shape, end) : this.string(shape, style.strings, end, distinct),
        ),
      ]);
    if (this.syntax.prose) return [write(next)];
    const listed = literals.map(({ value }) => value);
    const takesText = open.some(({ kind }) => kind === 'string') || listed.some((value) => typeof value === 'string');
    const quotes = takesText ? quotesOf(style.strings) : [];
    const kind = open.length > 0 ? 'open' : 'listed';
    const hasCandidates = literals.some(({ isCandidate }) => isCandidate);
    return [assembler.slot({ kind, listed, quotes, hasCandidates }, (leave) => write(leave(next)))];
  }

  /**
   * Schema libraries bound every integer at 2 ** 53, which says what JavaScript holds and not what the app wants. To stop
   * there would cut a long id short, so it is admitted, and the reader refuses it with advice.
   */
  private number({ digits, min, max, steps }: NumberShape, next: Address): Address {
    const { assembler } = this;
    const targets = [assembler.number(digits, next)];
    const long = (): Address => assembler.ascii(wholeMatch(LONG_INTEGER), next);
    if (`${steps}` === '1') {
      if (max === Number.MAX_SAFE_INTEGER && min <= 1e15) targets.push(long());
      if (min === Number.MIN_SAFE_INTEGER && max >= -1e15) targets.push(assembler.literal('-', long()));
    }
    return assembler.fork(targets);
  }

  string(shape: StringShape, forms: readonly StringForm[], next: Address, distinct: boolean): Address {
    const { assembler, grammar } = this;
    const { language, min, max } = shape;
    const starts = formsFor(shape, forms).map(({ open, close, quoting, followers }) => {
      const after = quoting === RAW ? grammar(close, next) : next;
      return grammar(
        open,
        assembler.text(language, after, { quoting, min, max, distinct, followers, prose: this.syntax.prose }),
      );
    });
    return assembler.fork(starts);
  }

  /** Reads one of the literals. With `once`, each has a seen bit and counts as a member, so that none comes twice. */
  private literals(shapes: readonly LiteralShape[], style: ScalarStyle, next: Address, once: boolean): Address[] {
    const { assembler } = this;
    const texts = shapes.flatMap(({ value }) => (typeof value === 'string' ? [{ text: value }] : []));
    const taking = (bit: number): Address => (once ? assembler.emit(Op.ADD_MEMBER, next, 0, bit) : next);
    const branches = texts.sort(byText).map(({ text }, bit) => ({ text, next: taking(bit) }));
    const targets = texts.length > 0 ? [this.oneOfTexts(branches, style.strings, once ? 0 : undefined)] : [];
    const others = shapes
      .flatMap(({ value }) => (typeof value === 'string' ? [] : [{ value, text: JSON.stringify(value) }]))
      .sort(byText)
      .map((other, index) => ({ ...other, bit: texts.length + index, next: taking(texts.length + index) }));
    if (others.length === 0) return targets;
    const unseen = (start: Address, bit: number): Address =>
      once ? assembler.emit(Op.IF_UNSEEN, start, bit, bit + 1) : start;
    const anySpelling = others.map(({ value, text, bit, next: after }) => {
      if (typeof value === 'number')
        return unseen(assembler.number(numberDigits(value, value, []) as NumberDigits, after), bit);
      if (style.python) targets.push(unseen(assembler.literal(pythonKeyword(value) as string, after), bit));
      return unseen(assembler.literal(text, after), bit);
    });
    const usual = assembler.trie(others, once ? texts.length : undefined);
    return [...targets, assembler.prefer(assembler.fork(anySpelling), usual)];
  }

  /** One of the keys, in any of the forms. `after` is told its seen bit. */
  key<Named extends { name: string }>(
    entries: readonly Named[],
    forms: readonly StringForm[],
    firstBit: number,
    after: (entry: Named, bit: number) => Address,
  ): Address {
    const sorted = entries.map((entry) => ({ entry, text: entry.name })).sort(byText);
    const branches = sorted.map(({ entry, text }, index) => ({ text, next: after(entry, firstBit + index) }));
    const about = { kind: 'key', listed: entries.map(({ name }) => name), quotes: quotesOf(forms) } as const;
    return this.assembler.slot(about, () => this.oneOfTexts(branches, forms, firstBit));
  }

  private oneOfTexts(sorted: readonly Branch[], forms: readonly StringForm[], firstBit: number | undefined): Address {
    const { assembler, grammar } = this;
    const starts = forms.map(({ open, close, quoting }) => {
      const branches = sorted.map(({ text, next }) => ({ text, next: grammar(close, next) }));
      const trie = assembler.trie(branches, firstBit, (stretch, next) => this.spelt(stretch, quoting, next));
      const start = grammar(open, trie);
      return firstBit === undefined ? start : assembler.emit(Op.IF_UNSEEN, start, firstBit, firstBit + sorted.length);
    });
    // Where a name needs nothing around it, that is its usual form.
    return forms[0].open.kind === 'sequence'
      ? assembler.prefer(assembler.fork(starts), starts[0])
      : assembler.fork(starts);
  }

  /** Reads a stretch of a declared text, in any of the ways in which its characters can be escaped. */
  private spelt(text: string, quoting: number, end: Address): Address {
    const { assembler } = this;
    return spellPieces(text, quoting, !this.syntax.verbatim).reduceRight((next, spellings) => {
      const starts = spellings.map((spelling) => assembler.literal(bytesOf(spelling), next));
      return assembler.prefer(assembler.fork(starts), starts[0]);
    }, end);
  }
}
