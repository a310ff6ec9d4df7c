import { compileSchema, toGbnf } from '../../src/core.js';
import { SAMPLES } from '../../src/formats/testing/samples.js';
import { callsOf, object, read, turnOf } from '../../src/plan/testing/turns.js';
import { stockUrls } from '../engine/stock-urls.js';
import { expect, test } from '../support/fixtures.js';
import { tinyModel } from '../support/tiny-model.js';

const short = { type: 'string', pattern: '^[a-c"\\\\é\\n]{1,3}$' };
const SCHEMAS = [
  object({ 'a"]': short, b: { enum: ['x\n', 1.5, null] }, c: { type: 'boolean' } }, ['b']),
  {
    type: 'array',
    prefixItems: [{ type: 'string', format: 'date' }, short],
    items: { const: [{}] },
    minItems: 3,
    maxItems: 4,
  },
  { type: 'array', items: { type: 'integer', minimum: -10, maximum: 120, multipleOf: 5 }, maxItems: 3 },
  { type: 'number', exclusiveMinimum: -0.5, maximum: 2.25 },
  { type: 'object', patternProperties: { '^x-\\d$': { type: 'null' } }, additionalProperties: false },
  object({ next: { anyOf: [{ $ref: '#' }, { const: 0 }] } }),
];

/** What a random-weight model writes under each grammar in stock wllama, whose llama.cpp parses it. */
async function generate(page, site, grammars) {
  // llama.cpp checks every token against the grammar, so a tiny vocabulary is much quicker. Stock wllama
  // leaves control tokens out of its text, so the markers are plain text here.
  const model = site.fileUrl(await tinyModel({ controlTokens: [] }));
  return page.evaluate(
    async ({ model, stock, grammars }) => {
      const wllama = await (await import(stock.module)).loadStock(model, stock.wasm, { n_ctx: 1024 });
      const outputs = [];
      for (const [seed, grammar] of grammars.entries()) {
        const { choices } = await wllama.createCompletion({ prompt: 'a', grammar, seed, max_tokens: 900 });
        outputs.push(choices[0]);
      }
      return outputs;
    },
    { model, stock: await stockUrls(site), grammars },
  );
}

test("llama.cpp writes only valid values under a schema's grammar", async ({ page, site }) => {
  const compiled = [...SCHEMAS, ...SCHEMAS].map((schema) => compileSchema(schema, { undeclaredKeys: 'forbid' }));
  const outputs = await generate(
    page,
    site,
    compiled.map((each) => toGbnf(each).grammar),
  );
  for (const [index, { text, finish_reason }] of outputs.entries()) {
    expect(toGbnf(compiled[index]).report).toEqual([]);
    expect(finish_reason).toBe('stop');
    expect(compiled[index].validate(JSON.parse(text)), text).toEqual([]);
  }
});

test("llama.cpp writes a call that reads back under each format's grammar", async ({ page, site }) => {
  const input = object({
    unit: { enum: ['c', 'k'] },
    at: object({ days: { type: 'array', items: short, maxItems: 1 } }),
  });
  const turns = SAMPLES.map(({ title }) =>
    turnOf(title, { tide: input }, { toolChoice: 'required', maxCalls: 1, thinking: false }),
  );
  const outputs = await generate(
    page,
    site,
    turns.map((turn) => toGbnf(turn).grammar),
  );
  for (const [index, { text }] of outputs.entries()) {
    expect(callsOf(read(turns[index], text)), text).toEqual([
      ['tide', { unit: expect.any(String), at: { days: expect.any(Array) } }],
    ]);
  }
});
