import { RAW, TAKE, UNSEEN } from '../mask/layout.js';
import { type NumberDigits, numberDigits } from '../schema/language/number-digits.js';
import type { LiteralShape, NumberShape, StringShape } from '../schema/normal-form.js';
import { type Address, type Assembler, byText, bytesOf } from './assembler.js';
import { wholeMatch } from './free-text.js';
import type { Grammar, ValueSyntax } from './grammar.js';
import { formsFor, pythonKeyword, type ScalarStyle, type StringForm, spellPieces } from './spellings.js';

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

  /**
   * Schema libraries bound every integer at 2 ** 53, which says what JavaScript holds and not what the app wants. To stop
   * there would cut a long id short, so it is admitted, and the reader refuses it with advice.
   */
  number({ digits, min, max, steps }: NumberShape, next: Address): Address {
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

  /** With `once`, each literal has a seen bit and counts as a member. */
  literals(shapes: readonly LiteralShape[], style: ScalarStyle, next: Address, once: boolean): Address[] {
    const { assembler } = this;
    const texts = shapes.flatMap(({ value }) => (typeof value === 'string' ? [{ name: value }] : []));
    const taking = (bit: number): Address => (once ? assembler.emit(TAKE, next, 0, bit) : next);
    const targets =
      texts.length > 0 ? [this.oneOfNames(texts, style.strings, once ? 0 : undefined, (_, bit) => taking(bit))] : [];
    const others = shapes
      .flatMap(({ value }) => (typeof value === 'string' ? [] : [{ value, text: JSON.stringify(value) }]))
      .sort(byText)
      .map((other, index) => ({ ...other, bit: texts.length + index, next: taking(texts.length + index) }));
    if (others.length === 0) return targets;
    const unseen = (start: Address, bit: number): Address =>
      once ? assembler.emit(UNSEEN, start, bit, bit + 1) : start;
    const anySpelling = others.map(({ value, text, bit, next: after }) => {
      if (typeof value === 'number')
        return unseen(assembler.number(numberDigits(value, value, []) as NumberDigits, after), bit);
      if (style.python) targets.push(unseen(assembler.literal(pythonKeyword(value) as string, after), bit));
      return unseen(assembler.literal(text, after), bit);
    });
    const usual = assembler.trie(others, once ? texts.length : undefined);
    return [...targets, assembler.prefer(assembler.fork(anySpelling), usual)];
  }

  /** One of the names, in any of the forms. `after` is told its seen bit. */
  oneOfNames<Named extends { name: string }>(
    entries: readonly Named[],
    forms: readonly StringForm[],
    firstBit: number | undefined,
    after: (entry: Named, bit: number) => Address,
  ): Address {
    const { assembler, grammar } = this;
    const sorted = entries.map((entry) => ({ entry, text: entry.name })).sort(byText);
    const afters = sorted.map(({ entry }, index) => after(entry, (firstBit ?? 0) + index));
    const starts = forms.map(({ open, close, quoting }) => {
      const branches = sorted.map(({ text }, index) => ({ text, next: grammar(close, afters[index]) }));
      const trie = assembler.trie(branches, firstBit, (stretch, next) => this.spelt(stretch, quoting, next));
      const start = grammar(open, trie);
      return firstBit === undefined ? start : assembler.emit(UNSEEN, start, firstBit, firstBit + sorted.length);
    });
    // Where a name needs nothing around it, that is its usual form.
    return forms[0].open.kind === 'sequence'
      ? assembler.prefer(assembler.fork(starts), starts[0])
      : assembler.fork(starts);
  }

  private spelt(text: string, quoting: number, end: Address): Address {
    const { assembler } = this;
    return spellPieces(text, quoting, !this.syntax.verbatim).reduceRight((next, spellings) => {
      const starts = spellings.map((spelling) => assembler.literal(bytesOf(spelling), next));
      return assembler.prefer(assembler.fork(starts), starts[0]);
    }, end);
  }
}
