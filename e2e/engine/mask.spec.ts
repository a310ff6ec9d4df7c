import { Ajv2020 } from 'ajv/dist/2020.js';
import { randomModel } from '../../scripts/models/index.js';
import { tinyModel } from '../support/tiny-model.js';
import { expect, qwenModel, test, VALID_TIDE } from './fixtures.js';
import { stockUrls } from './stock-urls.js';
import { mockThreads, WITHOUT_JSPI } from './threads.js';

const object = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const short = { type: 'string', minLength: 1, maxLength: 8 };
const digit = { type: 'integer', minimum: -3, maximum: 9 };

const FORMATS = ['auto', 'envelope'];
const SCHEMAS = [
  object({ city: short, unit: { enum: ['celsius', 'fahrenheit'] } }),
  object({ note: short, qty: digit, hot: { type: 'boolean' } }, ['qty']),
  object({ tags: { type: 'array', items: short, minItems: 1, maxItems: 3 } }),
  object({ at: object({ x: digit, y: { type: 'number', minimum: 0, exclusiveMaximum: 1 } }) }),
  object({ nick: { type: ['string', 'null'], maxLength: 3 }, kind: { const: 'żółw 🐢' } }),
  object({ pick: { anyOf: [object({ id: digit }), object({ name: short }), { type: 'null' }] } }),
  { ...object({ size: { enum: ['S', 'L'] }, inner: { $ref: '#' } }, ['size']) },
  object({ code: { type: 'string', pattern: '^[A-Z]{2}-\\d{3}$' }, step: { ...digit, multipleOf: 3 } }),
  object({ pair: { type: 'array', prefixItems: [digit, { type: 'boolean' }], items: false, minItems: 2 } }),
  // Noise seldom closes a string that has no bound, so these calls get cut off.
  object({ essay: { type: 'string', minLength: 2000 } }),
];

/** Runs each schema in both formats with each seed, and says what came of it. */
async function seededRuns(model, { seeds, constrain }) {
  const runs = await model.evaluate(
    async (model, { formats, schemas, seeds, constrain }) => {
      const { tool } = window.toolmask;
      const runs = [];
      for (const format of formats) {
        for (const [schema, input] of schemas.entries()) {
          for (let seed = 0; seed < seeds; seed++) {
            const inputs = [];
            const chat = model.chat({
              format,
              tools: { act: tool({ input, execute: (value) => inputs.push(value) }) },
            });
            const maxTokens = schema === schemas.length - 1 || !constrain ? 24 : 120;
            const options = { toolChoice: 'required', maxCalls: 1, maxTurns: 1, maxRetries: 0, thinking: false };
            const { error } = await chat.send('Go.', { ...options, maxTokens, constrain, seed }).result;
            runs.push({ format, schema, inputs, code: error?.code });
          }
        }
      }
      return runs;
    },
    { formats: FORMATS, schemas: SCHEMAS, seeds, constrain },
  );
  const validators = SCHEMAS.map((schema) => new Ajv2020({ strict: false }).compile(schema));
  return runs.map(({ format, schema, inputs, code }) => {
    if (code === 'max-tokens') return inputs.length === 0 ? 'cut off' : `${format} ${schema}: a cut-off call ran`;
    const isValid = inputs.length === 1 && validators[schema](inputs[0]);
    return isValid ? 'valid' : `${format} ${schema}: ${code} ${JSON.stringify(inputs)}`;
  });
}

function expectSound(outcomes) {
  expect(outcomes.filter((outcome) => outcome !== 'valid' && outcome !== 'cut off')).toEqual([]);
  expect(outcomes.filter((outcome) => outcome === 'valid').length).toBeGreaterThan(0.75 * outcomes.length);
  expect(outcomes).toContain('cut off');
}

for (const { runs, tag, path } of [
  { runs: 40, tag: [], path: tinyModel },
  { runs: 200, tag: '@slow', path: qwenModel },
]) {
  test(`in ${runs} seeded runs of noise, every finished call is valid and no cut-off call runs`, { tag }, async ({
    sharedModel,
  }) => {
    const seeds = runs / (FORMATS.length * SCHEMAS.length);
    const outcomes = await seededRuns(await sharedModel(await path()), { seeds, constrain: true });
    expect(outcomes).toHaveLength(runs);
    expectSound(outcomes);
  });
}

test('the same check fails with the mask off', async ({ sharedModel }) => {
  const outcomes = await seededRuns(await sharedModel(await tinyModel()), { seeds: 1, constrain: false });
  expect(() => expectSound(outcomes)).toThrow();
  expect(outcomes).not.toContain('valid');
});

test('with the mask off, a seed gives the tokens of a turn with nothing to mask', async ({ sharedModel }) => {
  const model = await sharedModel(await tinyModel());
  const { off, free } = await model.evaluate(async (model) => {
    const { rawTurn, generate, tide } = window.helpers;
    const options = { seed: 1, maxTokens: 40 };
    return {
      off: await generate(model, rawTurn(model, 'Go.', tide), { ...options, constrain: false }),
      free: await generate(model, rawTurn(model, 'Go.'), options),
    };
  });
  expect(off.tokens).toEqual(free.tokens);
  expect(off.tokens.filter(({ kind }) => kind === 'free').length).toBeGreaterThan(35);
  expect(off.usage.forcedTokens).toBe(0);
});

test('the likeliest next token is stock wllama’s', async ({ page, site }) => {
  const modelUrl = site.fileUrl(await randomModel({ vocabulary: 'sentencepiece', quantised: true }));
  const agreed = await page.evaluate(
    async ({ modelUrl, stock }) => {
      const { rawTurn, generate } = window.helpers;
      const model = await window.toolmask.loadModel(modelUrl, { contextSize: 1024 });
      const wllama = await (await import(stock.module)).loadStock(modelUrl, stock.wasm, { n_ctx: 1024 });
      const agreed = [];
      for (
        let prompt = 'Count:';
        agreed.length < 40;
        prompt += ` ${agreed.length ** 5}, and ${'abcdefg'[agreed.length % 7]}`
      ) {
        const ours = await generate(model, rawTurn(model, prompt), { temperature: 0, maxTokens: 1 });
        const theirs = await wllama.createCompletion({ prompt, temperature: 0, max_tokens: 1 }).catch(() => undefined);
        agreed.push(ours.text === theirs?.choices[0].text);
      }
      return agreed;
    },
    { modelUrl, stock: await stockUrls(site) },
  );
  // The kernels round otherwise, which may swap two tokens that are nearly level. By chance, none of 32,000 would agree.
  expect(agreed.filter(Boolean).length).toBeGreaterThanOrEqual(36);
});

test('forces what the schema leaves no choice in, and reports each token’s kind', async ({ sharedModel }) => {
  const model = await sharedModel(await qwenModel());
  const { first, again, cut } = await model.evaluate(async (model) => {
    const { rawTurn, generate } = window.helpers;
    const turn = rawTurn(model, 'Go.', {
      type: 'object',
      properties: { weather_report: { enum: ['sunny all day long', 'rain until the evening'] } },
      required: ['weather_report'],
      additionalProperties: false,
    });
    const first = await generate(model, turn, { seed: 3 });
    return {
      first,
      again: await generate(model, turn, { seed: 3 }),
      cut: await generate(model, turn, { maxTokens: 2 }),
    };
  });

  const forced = first.tokens.filter(({ kind }) => kind === 'forced').map(({ text }) => text);
  const value = JSON.parse(first.text).weather_report;
  expect(forced).toEqual(expect.arrayContaining(['weather', '_report', value.slice(value.lastIndexOf(' '))]));
  expect(first.tokens.map(({ kind }) => kind)).toContain('corrected');
  expect(first.tokens.map(({ text }) => text).join('')).toBe(first.text);
  expect(first).toMatchObject({
    finish: 'end',
    usage: { promptTokens: 2, generatedTokens: first.tokens.length, forcedTokens: forced.length },
  });
  expect(again.tokens).toEqual(first.tokens);
  expect(cut).toMatchObject({ finish: 'length', usage: { generatedTokens: 2 } });
});

test('the compat build makes a masked call, and is the only wasm fetched', async ({ page, site, modelUrl }) => {
  mockThreads(site, { worker: WITHOUT_JSPI });
  const result = await page.evaluate(async (url) => {
    const model = await window.toolmask.loadModel(url);
    return { info: model.info, ...(await window.helpers.callTide(model)) };
  }, modelUrl);
  expect(result).toMatchObject({ info: { build: 'compat', threads: 1 }, inputs: VALID_TIDE });
  expect(result.usage.forcedTokens).toBeGreaterThan(0);
  expect(site.requests.map(({ path }) => path).filter((path) => path.endsWith('.wasm'))).toEqual([
    '/lib/wllama-compat.wasm',
  ]);
});

test.describe('on an isolated page', () => {
  test.use({ isolated: true });

  test('the engine runs on threads', async ({ page, modelUrl }) => {
    const result = await page.evaluate(async (url) => {
      const model = await window.toolmask.loadModel(url, { device: 'cpu' });
      return { info: model.info, cores: navigator.hardwareConcurrency, ...(await window.helpers.callTide(model)) };
    }, modelUrl);
    expect(result).toMatchObject({ info: { build: 'default', device: 'cpu', gpuLayers: 0 }, inputs: VALID_TIDE });
    expect(result.info.threads).toBeGreaterThanOrEqual(Math.min(2, result.cores));
  });
});
