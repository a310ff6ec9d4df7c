import { PYTHON_SINGLE_QUOTED, RAW } from '../../mask/layout.js';
import type { Edge, Language } from '../../schema/language/language.js';
import { invert, overlap, type Ranges, rangesOf, unite } from '../../schema/language/ranges.js';
import { getOrMake } from '../../schema/memo.js';

/** The right-hand side of a rule, or a part of one that needs no brackets. */
export type Expression = string;

export const EMPTY: Expression = '""';

function character(code: number): string {
  if (code >= 0x20 && code < 0x7f && !'"\\[]^-'.includes(String.fromCharCode(code))) return String.fromCharCode(code);
  const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(digits, '0')}`;
}

export const quote = (text: string): Expression =>
  `"${Array.from(text, (each) => character(each.codePointAt(0) as number)).join('')}"`;

export const either = (options: readonly Expression[]): Expression =>
  options.length === 1 ? options[0] : `(${options.join(' | ')})`;

const characterClass = (ranges: Ranges): Expression =>
  `[${ranges.map(([first, last]) => (first === last ? character(first) : `${character(first)}-${character(last)}`)).join('')}]`;

/** Collects the rules of a grammar, and gives equal ones the same name. */
export class GbnfRules {
  private readonly bodies: Expression[] = [];
  private readonly shared = new Map<Expression, Expression>();
  private readonly languages = new Map<Language, Map<number, Expression>>();

  /** A rule's name. Its body may come later, so that rules can refer to each other. */
  declare(): [name: Expression, define: (body: Expression) => void] {
    const index = this.bodies.push(EMPTY) - 1;
    return [`r${index}`, (body) => void this.bodies.splice(index, 1, body)];
  }

  named(body: Expression): Expression {
    return getOrMake(this.shared, body, () => `r${this.bodies.push(body) - 1}`);
  }

  /** Writes a rule for each state of a language, and gives the first. */
  language(language: Language, quoting: number): Expression {
    return getOrMake(
      getOrMake(this.languages, language, () => new Map<number, Expression>()),
      quoting,
      () => {
        const rules = language.map(() => this.declare());
        for (const [state, { edges, accepts }] of language.entries()) {
          const byTarget = new Map<number, Edge[]>();
          for (const edge of edges) getOrMake(byTarget, edge[2], () => []).push(edge);
          const options = Array.from(
            byTarget,
            ([target, leading]) => `${this.oneOf(leading, quoting)} ${rules[target][0]}`,
          );
          rules[state][1]([...options, ...(accepts ? [EMPTY] : [])].join(' | '));
        }
        return rules[0][0];
      },
    );
  }

  /** One of the edges' characters, in `JSON.stringify`'s spelling if it is between quotes. */
  oneOf(edges: readonly Edge[], quoting: number): Expression {
    const ranges: Ranges = edges.map(([first, last]) => [first, last]);
    if (quoting === RAW) return characterClass(ranges);
    const special = unite([[0, 0x1f], ...rangesOf(quoting === PYTHON_SINGLE_QUOTED ? "\\'" : '\\"')]);
    const plain = overlap(ranges, invert(special));
    const escapes = overlap(ranges, special).flatMap(([first, last]) =>
      Array.from({ length: last - first + 1 }, (_, index) => String.fromCharCode(first + index)),
    );
    const spelled = escapes.map((each) => quote(each === "'" ? "\\'" : JSON.stringify(each).slice(1, -1)));
    return this.named([...(plain.length > 0 ? [characterClass(plain)] : []), ...spelled].join(' | '));
  }

  print(root: Expression): string {
    return `root ::= ${root}\n${this.bodies.map((body, index) => `r${index} ::= ${body}\n`).join('')}`;
  }
}
