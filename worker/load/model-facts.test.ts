import { expect, test } from 'vitest';
import { parseTemplate } from '../../src/formats/parse-template.js';
import { chatTemplateOf, checkRole, contextSizeOf, samplingOf } from './model-facts.js';

const messages = [{ role: 'user', content: 'Hi' }];
const tools = [{ type: 'function', function: { name: 'moon' } }];
const render = (metadata, input = {}) => parseTemplate(chatTemplateOf(metadata)).render({ messages, ...input });
const model = (sizes) =>
  Object.fromEntries([
    ['general.architecture', 'm'],
    ...Object.entries(sizes).map(([key, size]) => [`m.${key}`, size]),
  ]);

test('the tool_use template renders prompts with tools, and only those', () => {
  const metadata = {
    'tokenizer.chat_template': '\nplain {{ messages[0].content }}\n',
    'tokenizer.chat_template.tool_use':
      '{% macro name(tool) %}{{ tool.function.name }}{% endmacro %}{{ name(tools[0]) }} {{ messages[0].content }}\n\n',
  };
  expect(render(metadata)).toBe('\nplain Hi');
  expect(render(metadata, { tools })).toBe('moon Hi\n');
});

test.each([{}, { 'tokenizer.chat_template': '' }, { 'tokenizer.chat_template': 'chatml' }])(
  '%j means ChatML',
  (metadata) => {
    expect(render(metadata)).toBe('<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n');
  },
);

test('the default context follows the size of the KV cache, and none passes the trained size', () => {
  const light = { block_count: 30, embedding_length: 576, 'attention.head_count': 9, 'attention.head_count_kv': 3 };
  const heavy = {
    block_count: 28,
    'attention.head_count': 16,
    'attention.head_count_kv': 8,
    'attention.key_length': 128,
  };
  expect(contextSizeOf(model(light), undefined)).toBe(8192);
  expect(contextSizeOf(model({ ...light, 'attention.head_count_kv': [0, 0, 3] }), undefined)).toBe(8192);
  expect(contextSizeOf(model(heavy), undefined)).toBe(4096);
  expect(contextSizeOf(model(heavy), 16_384)).toBe(16_384);
  expect(contextSizeOf(model({ ...light, context_length: 2048 }), undefined)).toBe(2048);
  expect(contextSizeOf(model({ ...light, context_length: 2048 }), 16_384)).toBe(2048);
});

const WIDE = { block_count: 32, 'attention.head_count': 16, 'attention.head_count_kv': 4, 'attention.key_length': 256 };
const inFours = (first, last) => Array.from({ length: 32 }, (_, layer) => (layer % 4 < 3 ? first : last));

test.each([
  ['every layer attends', {}, 4096],
  ['every fourth does, as in Qwen3.5-4B', { full_attention_interval: 4 }, 8192],
  ['the recurrent layers are listed', { 'attention.recurrent_layers': inFours(true, false) }, 8192],
  ['the recurrent layers have no key heads', { 'attention.head_count_kv': inFours(0, 4) }, 8192],
  ['none attends', { 'attention.head_count': 0, 'attention.head_count_kv': 0, embedding_length: 4096 }, 8192],
  ['half use an earlier cache', { 'attention.shared_kv_layers': 16 }, 8192],
  ['one layer only drafts', { block_count: 17, nextn_predict_layers: 1 }, 8192],
  ['values are longer than keys', { block_count: 16, 'attention.value_length': 512 }, 4096],
  [
    'sliding layers have smaller heads',
    {
      'attention.sliding_window_pattern': inFours(true, false),
      'attention.key_length_swa': 64,
      'attention.value_length_swa': 64,
    },
    8192,
  ],
])('the default context counts only what is cached, where %s', (_, sizes, expected) => {
  expect(contextSizeOf(model({ ...WIDE, ...sizes }), undefined)).toBe(expected);
});

test.each([
  [{ pooling_type: 3 }, /embedding model/],
  [{ pooling_type: 1, 'attention.causal': false }, /embedding model/],
  [{ 'attention.causal': false }, /embedding model/],
  [{ pooling_type: 4 }, /reranking model/],
])('a file with %j is no chat model', (sizes, message) => {
  expect(() => checkRole(model(sizes), 'model')).toThrow(expect.objectContaining({ code: 'unsupported-model' }));
  expect(() => checkRole(model(sizes), 'model')).toThrow(message);
});

test.each([{}, { pooling_type: 0, 'attention.causal': true }])('a file with %j is no embedding model', (sizes) => {
  expect(() => checkRole(model(sizes), 'model')).not.toThrow();
  expect(() => checkRole(model(sizes), 'embedder')).toThrow(/chat model/);
});

test('sampling follows the file where its values are sound', () => {
  const fromFile = { temp: 0.6, top_k: -1, top_p: 7, penalty_repeat: 1.1 };
  const metadata = Object.fromEntries(
    Object.entries(fromFile).map(([key, value]) => [`general.sampling.${key}`, value]),
  );
  expect(samplingOf(metadata)).toMatchObject({ temperature: 0.6, topK: 0, topP: 0.95, minP: 0.05, repeatPenalty: 1.1 });
  expect(samplingOf({})).toMatchObject({ temperature: 0.5, topK: 40, repeatPenalty: 1, repeatWindow: 64 });
  const windowFor = (length) => samplingOf({ 'general.sampling.penalty_last_n': length }).repeatWindow;
  expect([256, 0, -1].map(windowFor)).toEqual([256, 0, 0]);
});
