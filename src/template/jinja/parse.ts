/** Parses a template with the library, after rewriting the syntax that it lacks into syntax that it has. */
import { parse, tokenize } from '@huggingface/jinja';
import type { Node } from './syntax.js';
import { BINARY_TESTS } from './tests.js';

type Token = ReturnType<typeof tokenize>[number];

const tokensOf = (expression: string): Token[] => tokenize(`{{ ${expression} }}`).slice(1, -1);
const isWord = (token: Token | undefined, word: string) => token?.type === 'Identifier' && token.value === word;

const OPENS = /^Open(Paren|Square|Curly)/;

/** The index after the token at `start`, or after the bracket that closes it. */
function endOfGroup(tokens: Token[], start: number): number {
  let [at, depth] = [start, 0];
  do {
    const { type } = tokens[at++];
    depth += Number(OPENS.test(type)) - Number(/^Close(Paren|Square|Curly)/.test(type));
  } while (depth > 0);
  return at;
}

/** A test's argument is one value, with any members, subscripts and calls after it: `c.list[0]`, `range(3)`. */
function endOfArgument(tokens: Token[], start: number): number {
  let at = endOfGroup(tokens, start);
  for (;;) {
    const { type } = tokens[at];
    if (type === 'Dot') at += 2;
    else if (OPENS.test(type) || type === 'StringLiteral') at = endOfGroup(tokens, at);
    else return at;
  }
}

/**
 * The library's tests take no argument and no filter after them, so such a test becomes a filter itself:
 * `x is not eq y` is `x | is('eq', false, y)`.
 */
function testsToFilters(tokens: Token[]): Token[] {
  const rewritten: Token[] = [];
  const argumentEnds: number[] = [];
  for (let at = 0; at < tokens.length; at++) {
    for (; argumentEnds.at(-1) === at; argumentEnds.pop()) rewritten.push(...tokensOf(')'));
    const negated = isWord(tokens[at + 1], 'not');
    const testAt = at + (negated ? 2 : 1);
    const takesArgument = BINARY_TESTS.has(tokens[testAt]?.value);
    const isTest = isWord(tokens[at], 'is') && tokens[at - 1].type !== 'Dot';
    if (isTest && (takesArgument || tokens[testAt + 1].type === 'Pipe')) {
      rewritten.push(...tokensOf(`| is('${tokens[testAt].value}', ${!negated},`));
      argumentEnds.push(takesArgument ? endOfArgument(tokens, testAt + 1) : testAt + 1);
      at = testAt;
    } else rewritten.push(tokens[at]);
  }
  return rewritten;
}

/** The library has no `()` and no `(1,)`, so they become lists. After a name they are a call's brackets. */
function shortTuplesToLists(tokens: Token[]): Token[] {
  const rewritten = [...tokens];
  const opened: number[] = [];
  for (const [at, { type }] of tokens.entries()) {
    if (type === 'OpenParen') opened.push(at);
    if (type !== 'CloseParen') continue;
    const start = opened.pop() ?? 0;
    const before = tokens[start - 1];
    const isCall = /^(Identifier|Close)/.test(before.type) && !/^(in|if|else|and|or|not)$/.test(before.value);
    if (!isCall && (at === start + 1 || tokens[at - 1].type === 'Comma'))
      [rewritten[start], rewritten[at]] = tokensOf('[]');
  }
  return rewritten;
}

/** The text of a `raw` block, as an expression between comments that trim the whitespace as its tags would. */
function rawToExpression(_: string, before: string, start: string, text: string, end: string, after: string): string {
  const trimmed = start ? text.trimStart() : text;
  return `{#${before} #}{{ ${JSON.stringify(end ? trimmed.trimEnd() : trimmed)} }}{# ${after}#}`;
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
    .replace(/{%(-?)\s*(?:end)?generation\s*(-?)%}/g, '{#$1 $2#}')
    .replace(/{%(-?)\s*raw\s*(-?)%}(.*?){%(-?)\s*endraw\s*(-?)%}/gs, rawToExpression)
    // A plus keeps the whitespace beside a tag, as an empty expression there does.
    .replaceAll('{%+', "{{ '' }}{%")
    .replaceAll('+%}', "%}{{ '' }}")
    .replace(/({%-?\s*)do\b/g, '$1set _ = ');
  try {
    return parse(shortTuplesToLists(testsToFilters(trimRoundBlocks(tokenize(clean))))) as Node;
  } catch (error) {
    // The library runs off the end of its tokens when a block is left open.
    throw error instanceof TypeError ? new SyntaxError('A block or an expression is never closed') : error;
  }
}
