import { expect, test } from 'vitest';
import { tokenBytes } from '../../src/mask/vocabulary/vocabulary.js';
import { TokenTable } from './token-table.js';

function lexiconOf(model, entries, template = '') {
  const table = new TokenTable(
    {
      'tokenizer.ggml.model': model,
      'tokenizer.ggml.tokens': entries.map(([text]) => text),
      'tokenizer.ggml.token_type': entries.map(([, type]) => type),
    },
    template,
  );
  const lexicon = table.toLexicon({ end: [0], bos: undefined });
  return {
    ...lexicon,
    bytes: entries.map((_, id) => Buffer.from(tokenBytes(lexicon.vocabulary, id)).toString('latin1')),
  };
}

test('byte-level tokens are decoded, and added ones kept as spelled', () => {
  const entries = [
    ['</s>', 1],
    ['ĠcafÃ©Ċ', 1],
    ['ĀġłŃ', 1],
    ['<Ã>', 3],
    ['中', 1],
  ];
  expect(lexiconOf('gpt2', entries).bytes).toEqual(['</s>', ' caf\xc3\xa9\n', '\x00\x7f\xa0\xad', '<\xc3\x83>', '']);
});

test.each(['llama', 'gemma4'])('%s tokens have their spaces and byte fallbacks decoded', (model) => {
  const entries = [
    ['</s>', 3],
    ['▁▁é', 1],
    ['<0x0A>', 6],
    ['<0xF0>', 6],
  ];
  expect(lexiconOf(model, entries).bytes).toEqual(['</s>', '  \xc3\xa9', '\n', '\xf0']);
});

test('a user-defined token is kept out of users’ text, but masked as a marker only if the template spells it', () => {
  const entries = [
    ['</s>', 1],
    ['<|im_start|>', 3],
    ['<think>', 4],
    ['<table>', 4],
    ['\n\n', 4],
    ['[PAD5]', 5],
    ['a', 1],
  ];
  const { markers, unused, vocabulary } = lexiconOf('gpt2', entries, '<think>\n\n');
  expect([...markers.keys()]).toEqual(['<|im_start|>', '<think>', '<table>', '</s>']);
  expect([...vocabulary.special]).toEqual([1, 2, 5]);
  expect([...unused]).toEqual([5]);
});

test.each(['bert', 'constructor', undefined])('the tokeniser %s is refused', (model) => {
  expect(() => lexiconOf(model, [['a', 1]])).toThrow(expect.objectContaining({ code: 'unsupported-model' }));
});
