import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { detectFormat } from '../formats/detect.js';
import { parseTemplate } from '../formats/parse-template.js';
import { SAMPLES } from '../formats/testing/samples.js';
import { acceptsText } from '../mask/testing/walk.js';
import { compilePlan } from './plan.js';
import { callMessage, object, read, resultMessage, STRING } from './testing/turns.js';

const folder = corpusPath('templates', 'templates');
const files = folder ? readdirSync(folder).sort() : [];
const load = (file) => parseTemplate(readFileSync(`${folder}/${file}`, 'utf8'), { bosToken: '<s>', eosToken: '</s>' });

const tools = {
  get_weather: { description: 'Gets the weather.', input: object({ city: STRING, days: { type: 'integer' } }) },
  get_time: { input: object({ zone: STRING }) },
  never_called: { description: 'Stays unused.', input: object({ unused_key: { type: ['string', 'null'] } }) },
  no_arguments: {},
};
const SYSTEM = { role: 'system', content: 'Be brief.' };
const user = (content) => ({ role: 'user', content });

test.skipIf(folder)('the templates of real models', ({ skip }) => skip(NO_CORPUS));

describe.runIf(folder)('the templates of real models', () => {
  test('each has its format', async () => {
    const table = files.map((file) => `${detectFormat(load(file))}\t${file}\n`).sort();
    await expect(table.join('')).toMatchFileSnapshot('testing/detected-formats.tsv');
  });

  test.each([
    ['Qwen-Qwen3-0.6B', '<think>\nHm.\n</think>\n\n'],
    ['Qwen-QwQ-32B', 'Hm.\n</think>\n\n'],
    ['Qwen3.5-4B', 'Hm.\n</think>\n\n'],
    ['deepseek-ai-DeepSeek-R1', '<think>\nHm.\n</think>\n\n'],
    ['deepseek-ai-DeepSeek-V3.1', 'Hm.</think>'],
    ['GLM-4.6', '\n<think>Hm.</think>\n'],
    ['GLM-4.7-Flash', 'Hm.</think>'],
    ['Kimi-K2-Thinking', '<think>Hm.</think>'],
    ['LFM2_5-1_2B-Thinking', '<think>Hm.</think>\n'],
    ['Ministral-3-3B-Reasoning', '[THINK]Hm.[/THINK]'],
    ['google-gemma-4-31B-it', '<|channel>thought\nHm.\n<channel|>'],
    ['openai-gpt-oss-120b', '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant'],
    ['Apriel-1.6-15b-Thinker-fixed', 'Hm.\n[BEGIN FINAL RESPONSE]\n'],
    ['upstage-Solar-Open-100B', '<|think|>Hm.<|end|><|begin|>assistant<|content|>'],
    ['CohereForAI-c4ai-command-r7b-12-2024-tool_use', '<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>'],
    ['Apertus-8B-Instruct', '<|inner_prefix|>Hm.<|inner_suffix|>'],
    ['ByteDance-Seed-OSS', '<seed:think>Hm.</seed:think>'],
  ])('%s may reason before a required call', (name, thoughts) => {
    const plan = compilePlan({ template: load(`${name}.jinja`), tools });
    const turn = plan.createTurn({ messages: [user('Hi')], toolChoice: 'required', thinking: true });
    const output = thoughts + SAMPLES.find((sample) => sample.name === plan.format).one;
    expect(acceptsText(turn.automaton, output)).toBe(true);
    expect(read(turn, output)).toMatchObject({ type: 'calls', reasoning: 'Hm.', text: '' });
  });

  test.each([
    ['Qwen-QwQ-32B', true],
    ['deepseek-ai-DeepSeek-R1-Distill-Qwen-32B', true],
    ['deepseek-ai-DeepSeek-R1-Distill-Llama-8B', true],
    ['Qwen3.5-4B', true],
    ['google-gemma-4-31B-it', false],
    ['deepseek-ai-DeepSeek-V3.1', false],
    ['Bielik-11B-v3.0-Instruct', false],
  ])('with `thinking` left out, %s has the prompt of `thinking: %s`', (name, thinking) => {
    const plan = compilePlan({ template: load(`${name}.jinja`), tools });
    const promptWith = (options) => plan.createTurn({ messages: [user('Hi')], ...options }).prompt;
    expect(promptWith({})).toBe(promptWith({ thinking }));
    expect(promptWith({})).not.toBe(promptWith({ thinking: !thinking }));
  });

  test("Granite 4.0's prompt is the template's own", () => {
    const template = load('ibm-granite-granite-4.0.jinja');
    const parameters = {
      ...object({ type: { $ref: '#/$defs/Kind' }, days: { anyOf: [{ enum: [1, 2] }, { type: 'null' }] } }),
      $defs: { Kind: { enum: ['rain', 'sun'], description: 'A "kind".' } },
    };
    const messages = [SYSTEM, user('Hi'), callMessage(['a', 'f', { type: 'rain' }]), resultMessage('a', '{"ok":true}')];
    const { parts } = compilePlan({ template, tools: { f: { input: parameters } } }).createTurn({ messages });
    const text = template.render({ messages, tools: [{ type: 'function', function: { name: 'f', parameters } }] });
    expect(parts).toEqual([{ text, literal: false }]);
  });

  describe.each(files)('%s', (file) => {
    test('completes a tool round trip', () => {
      const plan = compilePlan({ template: load(file), tools });
      const messages = [SYSTEM, user('How is it there?')];
      const first = plan.createTurn({ messages, thinking: false });
      const output = SAMPLES.find(({ name }) => name === plan.format).one;
      expect(acceptsText(first.automaton, output)).toBe(true);

      const [{ id, name, input }] = read(first, output).calls;
      const { prompt } = plan.createTurn({
        messages: [...messages, callMessage([id, name, input]), resultMessage(id, 'sunny')],
      });
      for (const text of ['Be brief.', 'never_called', 'Stays unused.', 'unused_key', 'How is it there?'])
        expect(prompt).toContain(text);
      expect(prompt).toMatch(/get_weather.*Paris.*sunny/s);
    });

    test('keeps text that was written beside calls', () => {
      const spoken = (n) => [
        {
          ...callMessage([`call_${n}`, 'get_time', { zone: `kept_${n + 1}` }]),
          content: `kept_${n}`,
          reasoning_content: n === 4 ? 'Hm.' : undefined,
        },
        resultMessage(`call_${n}`, `kept_${n + 2}`),
      ];
      const answer = { role: 'assistant', content: 'kept_7', reasoning_content: 'Hm.' };
      const messages = [SYSTEM, user('kept_0'), ...spoken(1), ...spoken(4), answer, user('kept_8')];
      const plan = compilePlan({ template: load(file), tools });
      for (const [length, wanted] of [
        [4, '0123'],
        [6, '0123456'],
        [8, '012345678'],
      ]) {
        const { prompt } = plan.createTurn({ messages: messages.slice(0, length) });
        expect(
          prompt
            .match(/(?<=kept_)\d/g)
            .sort()
            .join(''),
        ).toBe(wanted);
        expect(prompt).toContain('Be brief.');
        expect(prompt.match(/Stays unused/g)).toHaveLength(1);
      }
    });

    test.each(['auto', 'envelope'])('loses nothing of an untidy history, in format %s', (format) => {
      const messages = [
        SYSTEM,
        { role: 'assistant', content: 'said_1' },
        user('said_2'),
        user('said_3'),
        callMessage(['call_a', 'get_time', { zone: 'zone_1' }], ['call_b', 'get_time', { zone: 'zone_2' }]),
        resultMessage('call_b', 'result_2'),
        resultMessage('call_a', 'result_1'),
        user('said_4'),
        { role: 'system', content: 'Be kind.' },
        callMessage(['call_a', 'get_time', { zone: 'zone_3' }]),
        resultMessage('call_a', 'result_3'),
        { role: 'assistant', content: 'said_5' },
        user('said_6'),
      ];
      const { prompt } = compilePlan({ template: load(file), tools, format }).createTurn({ messages });
      const found = (kind) => prompt.match(new RegExp(`(?<=${kind}_)\\d`, 'g'))?.join('');
      expect(['said', 'zone', 'result'].map(found)).toEqual(['123456', '123', '123']);
      for (const text of ['Be brief.', 'Be kind.']) expect(prompt).toContain(text);
    });
  });
});
