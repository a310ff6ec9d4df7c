import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { test } from 'vitest';
import { findWordTails, NO_WORD_TAIL, WORD_LENGTH_SHIFT } from '../shortcuts/word-tails.js';
import { pack } from './packed-tokens.js';
import { CHILDREN_END, childOf, FIRST_CHILD, FIRST_TOKEN, NODE_SIZE, TOKENS_END } from './trie.js';
import { TrieBuilder } from './trie-builder.js';

// Few letters give long shared prefixes and repeats. Many give nodes with ranks.
const wordsOf = (letters) =>
  fc.array(fc.string({ unit: fc.constantFrom(...letters), maxLength: 12 }), { size: 'large' });
const wordLists = fc.oneof(wordsOf('a\0'), wordsOf('ab\xff'), wordsOf('\0 "0123456789abcdefghij\xff'));

function expectTrie(trie, node, members) {
  const field = (offset) => trie.nodes[node * NODE_SIZE + offset];
  const idsOf = (list) => list.map(({ id }) => id).sort();
  const below = members.filter(({ rest }) => rest);
  const tokens = (start, end) => [...trie.tokens.subarray(start, end)].sort();
  const labels = [...new Set(below.map(({ rest }) => rest.charCodeAt(0)))].sort((a, b) => a - b);
  const longest = Math.max(0, ...below.map(({ rest }) => rest.length));
  // This runs for every node, and Node's assertion is much quicker than `expect`.
  deepStrictEqual(
    {
      here: tokens(field(FIRST_TOKEN), field(TOKENS_END)),
      below: tokens(field(TOKENS_END), field(TOKENS_END) + below.length),
      labels: [...trie.labels.subarray(field(FIRST_CHILD), field(CHILDREN_END))],
      tail: trie.wordTails[node],
    },
    {
      here: idsOf(members.filter(({ rest }) => !rest)),
      below: idsOf(below),
      labels,
      tail: below.every(({ rest }) => /^[a-z\d]+$/.test(rest))
        ? (longest << WORD_LENGTH_SHIFT) | below.length
        : NO_WORD_TAIL,
    },
  );
  for (const label of labels) {
    const branch = below.filter(({ rest }) => rest.charCodeAt(0) === label);
    const rests = branch.map(({ id, rest }) => ({ id, rest: rest.slice(1) }));
    expectTrie(trie, childOf(trie, node, label), rests);
  }
}

test('tries that share their arrays each hold exactly their own tokens, repeated and empty ones too', () => {
  const holds = fc.property(wordLists, wordLists, (...lists) => {
    const builder = new TrieBuilder();
    const roots = lists.map((words) => {
      const spellings = pack(words.map((word) => Buffer.from(word, 'latin1')));
      return builder.fill(builder.addRoot(), spellings, Int32Array.from(words.keys()));
    });
    const trie = { ...builder.finish(), wordTails: findWordTails(builder) };
    for (const [index, words] of lists.entries()) {
      const members = words.map((rest, id) => ({ id, rest }));
      expectTrie(trie, roots[index], members);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 60 });
});
