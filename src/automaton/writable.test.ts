import { expect, test } from 'vitest';
import { acceptsText, randomWalk } from '../mask/testing/walk.js';
import { analyseSchema } from '../schema/analyse.js';
import { compileGrammar } from './compile/compile-grammar.js';
import { argumentList, JSON_SYNTAX, literal, NOTHING, value } from './grammar.js';
import { writable } from './writable.js';

const RAW = { strings: { quote: '<q>' }, bareKeys: true, keywords: 'json', spaced: false };
const TAGS = {
  beforeKey: literal('<k='),
  afterKey: literal('>'),
  afterValue: literal('</k>'),
  separator: NOTHING,
  values: JSON_SYNTAX,
  rawUntil: '</k>',
};

function compile(properties, how, required = []) {
  const { node, report } = writable(
    analyseSchema({ properties, required }, { undeclaredKeys: 'forbid', toolInput: true }).node,
    how,
  );
  return { report, automaton: compileGrammar(how === TAGS ? argumentList(node, how) : value(node, how)) };
}

test('declared keys and listed values can be written whatever they hold', () => {
  const { automaton, report } = compile({ 'a b': {}, ' d': {}, c: { enum: ['ok', 'x<q>'] } }, RAW);
  expect(report).toEqual([]);
  const texts = ['{c:<q>x<q><q>}', '{a b:1}', '{<q>a b<q>:1}', '{<q> d<q>:1}', '{ d:1}', '{a b:1,<q>a b<q>:1}'];
  expect(texts.map((text) => acceptsText(automaton, text))).toEqual([true, true, true, true, false, false]);
});

test('a raw string ends at its first terminator, and keeps its bounds', () => {
  const { automaton } = compile({ s: { type: 'string', minLength: 3, maxLength: 5 } }, TAGS, ['s']);
  const accepts = (text) => acceptsText(automaton, `<k=s>${text}</k>`);
  expect(['</k', '"\n\\', 'ab', 'abcdef', 'a</k>'].map(accepts)).toEqual([true, true, false, false, false]);
  for (let seed = 0; seed < 20; seed++) {
    expect(randomWalk(automaton, seed, { words: ['</', 'a</k>', '</k><'], compare: true }).text).toMatch(
      /^<k=s>.{3,5}<\/k>$/su,
    );
  }
});
