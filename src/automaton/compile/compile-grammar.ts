import * as Op from '../../mask/instructions.js';
import type { Automaton } from '../../mask/layout.js';
import { getOrMake } from '../../schema/memo.js';
import { freeText, wholeMatch } from '../free-text.js';
import type { Grammar, ValueSyntax } from '../grammar.js';
import { JSON_FORMS, quotesOf } from '../spellings.js';
import { type Address, Assembler, byText, bytesOf } from './assembler.js';
import { ValueCompiler } from './values.js';
import { whitespace } from './whitespace.js';

/**
 * The automaton whose text is complete exactly when the grammar is. With `openExcept`, control tokens pass wherever the
 * text may end, but for those with these spellings, which are allowed only where the grammar has them as markers.
 */
export function compileGrammar(grammar: Grammar, { openExcept }: { openExcept?: readonly string[] } = {}): Automaton {
  const assembler = new Assembler();
  const compilers = new Map<ValueSyntax, ValueCompiler>();
  const values = (syntax: ValueSyntax): ValueCompiler =>
    getOrMake(compilers, syntax, () => new ValueCompiler(assembler, syntax, compile));

  /** Writes the program for a part of the grammar, which goes on at `next`, and returns its address. */
  function compile(part: Grammar, next: Address): Address {
    switch (part.kind) {
      case 'literal':
        return assembler.literal(bytesOf(part.text), next);
      case 'marker':
        return assembler.literal(bytesOf(part.text), next, Op.MARKER);
      case 'gap':
        return assembler.gap(assembler.ascii(whitespace('wrapper'), next), part.usual, next);
      case 'text':
        return assembler.text(freeText(part), next, {
          tokenBudget: part.tokenBudget,
          prose: true,
          followers: part.until.map(([first]) => first).join(''),
        });
      case 'pattern':
        return assembler.text(wholeMatch(part.source), next);
      case 'sequence':
        return part.items.reduceRight((rest, item) => compile(item, rest), next);
      case 'choice':
        return assembler.fork(part.options.map((option) => compile(option, next)));
      case 'repeat':
        return repeat(part, next);
      case 'names':
        return names(part, next);
      case 'value':
        return values(part.syntax).value(part.node, next);
      case 'arguments':
        return values(part.layout.values).argumentList(part.node, part.layout, next);
    }
  }

  function names({ entries, spell }: Extract<Grammar, { kind: 'names' }>, next: Address): Address {
    const branches = Array.from(entries, ([name, rest]) => ({ text: spell(name), next: compile(rest, next) }));
    const quotes = spell('') === '' ? [] : quotesOf(JSON_FORMS);
    return assembler.slot({ kind: 'name', listed: [...entries.keys()], quotes }, (leave) =>
      assembler.trie(branches.map(({ text, next }) => ({ text, next: leave(next) })).sort(byText)),
    );
  }

  /** The items are counted in a frame of their own. */
  function repeat({ item, separator, max }: Extract<Grammar, { kind: 'repeat' }>, next: Address): Address {
    if (max <= 1) return compile(item, next);
    const back = assembler.emit(Op.RETURN);
    const body = assembler.loop((again) => {
      const more = assembler.emit(Op.IF_ROOM, compile(separator, again), 0, max, max);
      return assembler.emit(Op.ADD_MEMBER, compile(item, assembler.fork([more, back])), 0, Op.NO_BIT);
    });
    return assembler.emit(Op.CALL, next, body, 0);
  }

  const start = compile(grammar, assembler.emit(Op.END));
  for (const compiler of compilers.values()) compiler.finish();
  return assembler.finish(start, openExcept);
}
