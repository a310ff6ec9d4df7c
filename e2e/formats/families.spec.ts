import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { randomModel } from '../../scripts/models/index.js';
import { SAMPLES, standInSource } from '../../src/formats/testing/samples.js';
import { expect, test } from '../support/fixtures.js';
import { tinyModel } from '../support/tiny-model.js';

test.skip(!corpusPath(), NO_CORPUS);

const REAL_TEMPLATES = {
  hermes: 'Qwen-Qwen3-0.6B',
  'qwen-xml': 'Qwen3.5-4B',
  'llama-3': 'meta-llama-Llama-3.2-3B-Instruct',
  'deepseek-v3': 'deepseek-ai-DeepSeek-R1',
  'deepseek-v3.1': 'deepseek-ai-DeepSeek-V3.1',
  'gemma-4': 'google-gemma-4-31B-it',
  functiongemma: 'functiongemma-270m-it',
  lfm2: 'LFM2.5-Instruct',
  'mistral-nemo': 'mistralai-Mistral-Nemo-Instruct-2407',
  'mistral-small': 'Mistral-Small-3.2-24B-Instruct-2506',
  ministral: 'Ministral-3-3B-Reasoning',
  'kimi-k2': 'Kimi-K2-Instruct',
  firefunction: 'fireworks-ai-llama-3-firefunction-v2',
  granite: 'ibm-granite-granite-3.3-2B-Instruct',
  'phi-4': 'microsoft-Phi-4-mini-instruct',
  'gpt-oss': 'openai-gpt-oss-120b',
  'glm 4.6': 'GLM-4.6',
  'glm 4.7': 'GLM-4.7-Flash',
  envelope: 'gemma-3-4b-it',
};

/** The outside data has no template of these, so each gets ChatML that is detected as it. */
const STOOD_IN_FOR = ['minicpm5'];

function templateOf(title) {
  if (STOOD_IN_FOR.includes(title)) return standInSource(SAMPLES.find((sample) => sample.title === title).signs);
  if (!REAL_TEMPLATES[title]) throw new Error(`Name a real template for ${title} in REAL_TEMPLATES.`);
  return readFileSync(corpusPath('templates', 'templates', `${REAL_TEMPLATES[title]}.jinja`), 'utf8');
}

const MARKERS = [...new Set(SAMPLES.flatMap(({ one }) => one.match(/<\/?[|｜]?[^<>=\s]+>|\[[A-Z_]+\]/g) ?? []))].filter(
  (marker) => !['</parameter>', '</function>'].includes(marker),
);

const SCHEMA = {
  type: 'object',
  properties: {
    city: { type: 'string', minLength: 1, maxLength: 5 },
    unit: { enum: ['celsius', 'kelvin'] },
    days: { type: 'array', items: { type: 'integer', minimum: 1, maximum: 7 }, minItems: 1, maxItems: 2 },
    at: {
      type: 'object',
      properties: { night: { type: 'boolean' } },
      required: ['night'],
      additionalProperties: false,
    },
  },
  required: ['city', 'unit', 'days', 'at'],
  additionalProperties: false,
};
const isValid = new Ajv().compile(SCHEMA);

const MODELS = {
  'byte-level BPE': {},
  'markers as control tokens': { controlTokens: MARKERS },
  SentencePiece: { vocabulary: 'sentencepiece' },
} as const;

for (const [kind, options] of Object.entries(MODELS)) {
  test(`a random-weight model makes a valid call in every format: ${kind}`, { tag: '@slow' }, async ({
    page,
    site,
  }) => {
    const url = site.fileUrl(await randomModel(options));
    const results = await page.evaluate(
      async ({ url, sources, input }) => {
        const { compilePlan, parseTemplate } = window.core;
        const model = await window.toolmask.loadModel(url, { device: 'cpu', contextSize: 4096 });
        const results = [];
        for (const [seed, source] of sources.entries()) {
          const plan = compilePlan({ template: parseTemplate(source, {}), tools: { get_weather: { input } } });
          const messages = [
            { role: 'system', content: 'Be brief.' },
            { role: 'user', content: 'Weather?' },
          ];
          const turn = plan.createTurn({ messages, toolChoice: 'required', maxCalls: 1, thinking: false });
          const reader = turn.createReader();
          const tokens = [];
          const generation = model.generate(turn, { seed, maxTokens: 600, onToken: ({ text }) => tokens.push(text) });
          for await (const text of generation) reader.feed(text);
          const { finish } = await generation.result;
          const { calls, error } = reader.complete({ truncated: finish !== 'end' });
          results.push({ format: plan.format, calls, error: error?.message, tokens });
        }
        await model.dispose();
        return results;
      },
      { url, sources: SAMPLES.map(({ title }) => templateOf(title)), input: SCHEMA },
    );

    for (const [index, { format, calls, error, tokens }] of results.entries()) {
      const { name, title } = SAMPLES[index];
      const output = `${title}: ${tokens.join('')}`;
      expect([format, error, calls?.length], output).toEqual([name, undefined, 1]);
      expect(isValid(calls[0].input), output).toBe(true);
    }
    if ('controlTokens' in options) {
      const whole = results.flatMap(({ tokens }) => tokens).filter((token) => MARKERS.includes(token));
      expect(new Set(whole).size).toBeGreaterThan(5);
    }
  });
}

test("a GGUF's own template picks the format, and a chat runs two turns in it", async ({ page, site }) => {
  const source = templateOf('functiongemma');
  const controlTokens = ['<start_function_call>', '<end_function_call>', '<escape>', '<start_function_response>'];
  const url = site.fileUrl(await tinyModel({ template: source, controlTokens }));
  const { format, inputs, roles } = await page.evaluate(
    async ({ url, input }) => {
      const model = await window.toolmask.loadModel(url, { device: 'cpu' });
      const inputs = [];
      const chat = model.chat({
        tools: { get_weather: window.toolmask.tool({ input, execute: (given) => inputs.push(given) }) },
      });
      for (const seed of [1, 2])
        await chat.send('Weather?', { toolChoice: 'required', maxCalls: 1, maxTurns: 1, maxRetries: 0, seed }).result;
      return { format: model.info.format, inputs, roles: chat.messages.map(({ role }) => role) };
    },
    { url, input: SCHEMA },
  );
  expect(format).toBe('functiongemma');
  expect(inputs.map((input) => isValid(input))).toEqual([true, true]);
  expect(roles).toEqual(['user', 'assistant', 'tool', 'user', 'assistant', 'tool']);
});
