import { parse, tokenize } from '@huggingface/jinja';
import { BINARY_TESTS } from './filters.js';

type Token = ReturnType<typeof tokenize>[number];

/** The syntax nodes that the interpreter looks into. It leaves the others to the library. */
export type Node =
  | { type: 'Program'; body: Node[] }
  | { type: 'For'; loopvar: Node; iterable: Node; body: Node[] }
  | { type: 'Set'; assignee: Node; value: Node | null }
  | { type: 'Break' | 'Continue' }
  | { type: 'Identifier'; value: string }
  | { type: 'ObjectLiteral'; value: Map<Node, Node> }
  | { type: 'MemberExpression'; object: Node; property: Node; computed: boolean }
  | { type: 'SliceExpression' }
  | { type: 'CallExpression'; callee: Node; args: Node[] }
  | { type: 'BinaryExpression'; operator: { value: string }; left: Node; right: Node }
  | { type: 'TestExpression'; operand: Node; negate: boolean; test: { value: string } }
  | { type: 'SelectExpression'; lhs: Node; test: Node }
  | { type: 'TupleLiteral' }
  | { type: 'Evaluated'; value: unknown };

const tokensOf = (expression: string): Token[] => tokenize(`{{ ${expression} }}`).slice(1, -1);
const isWord = (token: Token | undefined, word: string) => token?.type === 'Identifier' && token.value === word;

/** The library's tests take no argument, so `x is not eq(y)` and `x is not eq y` become `x | is('eq', false, y)`. */
function testsToFilters(tokens: Token[]): Token[] {
  const rewritten: Token[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const negated = isWord(tokens[i + 1], 'not');
    const testAt = i + (negated ? 2 : 1);
    const argument = tokens[testAt + 1];
    if (!isWord(tokens[i], 'is') || !argument || !BINARY_TESTS.has(tokens[testAt].value)) {
      rewritten.push(tokens[i]);
      continue;
    }
    rewritten.push(...tokensOf(`| is('${tokens[testAt].value}', ${!negated},`));
    if (argument.type !== 'OpenParen') rewritten.push(argument, ...tokensOf(')'));
    i = testAt + 1;
  }
  return rewritten;
}

/** Jinja's `lstrip_blocks` and `trim_blocks`. The library's own options also change strings and plain text. */
function trimRoundBlocks(tokens: Token[]): Token[] {
  return tokens.map((token, i) => {
    if (token.type !== 'Text') return token;
    let { value } = token;
    const lastLine = value.lastIndexOf('\n') + 1;
    const isIndent = (lastLine > 0 || i === 0) && /^[ \t]*$/.test(value.slice(lastLine));
    if (isIndent && ['OpenStatement', 'Comment'].includes(tokens[i + 1]?.type)) value = value.slice(0, lastLine);
    if (['CloseStatement', 'Comment'].includes(tokens[i - 1]?.type)) value = value.replace(/^\n/, '');
    return { ...token, value };
  });
}

export function parseJinja(source: string): Node {
  const clean = source
    .replace(/^\ufeff/, '')
    // Jinja reads every kind of line break as \n.
    .replace(/\r\n?/g, '\n')
    // These blocks only mark text for training. As comments they still trim the whitespace round them.
    .replace(/{%(-?)\s*(?:end)?generation\s*(-?)%}/g, '{#$1 $2#}');
  try {
    return parse(testsToFilters(trimRoundBlocks(tokenize(clean)))) as Node;
  } catch (error) {
    // The library runs off the end of its tokens when a block is left open.
    throw error instanceof TypeError ? new SyntaxError('A block or an expression is never closed') : error;
  }
}
