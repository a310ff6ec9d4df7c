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
  expect(samplingOf({})).toMatchObject({ temperature: 0.5, topK: 40, repeatPenalty: 1 });
});
