import { join } from 'node:path';
import { launchOptions } from '../../scripts/browser.js';
import { expect, test } from '../support/fixtures.js';

test.use({ launchOptions: { ...launchOptions(), args: [...launchOptions().args, '--enable-features=WebMCP'] } });

/** Puts the test's modules on `window`, with the browser's own WebMCP taken away if `withOwn` is false. */
async function setUp(page, site, withOwn) {
  const url = await site.moduleUrl(join(import.meta.dirname, 'webmcp.ts'));
  await page.evaluate(
    async ([url, withOwn]) => {
      if (!withOwn) for (const owner of [Document, Navigator]) delete owner.prototype.modelContext;
      Object.assign(window, await import(url));
      window.register = (name, execute, rest, options) =>
        document.modelContext.registerTool({ name, description: `Does ${name}.`, execute, ...rest }, options);
    },
    [url, withOwn],
  );
}

test('with no WebMCP, the error says where to get it', async ({ page, site }) => {
  await setUp(page, site, false);
  const error = await page.evaluate(() => pageTools().catch(({ code, message }) => ({ code, message })));
  expect(error).toEqual({ code: 'unsupported-environment', message: expect.stringContaining('polyfill') });
});

for (const isOwn of [false, true]) {
  test.describe(isOwn ? "the browser's own WebMCP" : 'the polyfill', () => {
    test.beforeEach(async ({ page, site }) => {
      await setUp(page, site, isOwn);
      if (!isOwn) await page.evaluate(() => initializeWebMCPPolyfill());
      const isThere = await page.evaluate(() => Boolean(document.modelContext?.executeTool));
      test.skip(isOwn && !isThere, 'This Chromium has no WebMCP.');
    });

    test('runs each valid call once, and follows the tools as they come and go', async ({ page }) => {
      const seen = await page.evaluate(async () => {
        const inputs = [];
        const registration = new AbortController();
        const inputSchema = {
          type: 'object',
          properties: { count: { type: 'integer' }, toString: { type: 'string' } },
        };
        await register(
          'add',
          async (input) => ({ total: inputs.push(input) }),
          { inputSchema, annotations: { readOnlyHint: true } },
          registration,
        );
        const add = (count) => ({ calls: [{ name: 'add', input: { count, toString: 'é "x"' } }] });
        const model = scriptedModel([add('two'), add(2), 'Added.', 'Hello.']);
        const chat = model.chat({ tools: pageTools });
        const { calls } = await chat.send('Add two').result;
        registration.abort();
        await register('pay', async () => {});
        await chat.send('Hello').result;
        const offered = model.requests.map(({ prompt }) => prompt.match(/Does \w+/g).join());
        return { inputs: JSON.stringify(inputs), outputs: calls.map(({ output }) => output), offered };
      });
      expect(seen).toEqual({
        inputs: JSON.stringify([{ count: 2, toString: 'é "x"' }]),
        outputs: [{ total: 1 }],
        offered: ['Does add', 'Does add', 'Does add', 'Does pay'],
      });
    });

    test('gives the model each kind of result as it was meant, and a failure as one', async ({ page }) => {
      const seen = await page.evaluate(async () => {
        const text = (text) => ({ content: [{ type: 'text', text }] });
        const outputs = ['Plain "words"', '1790123456789012345', text('In MCP'), { content: [1] }];
        outputs.push({ ...text('Sold out'), isError: true }, new Error('Broken'));
        for (const [at, output] of outputs.entries()) {
          await register(`t${at}`, async () => (output instanceof Error ? Promise.reject(output) : output));
        }
        const calls = outputs.map((_, at) => ({ name: `t${at}` }));
        const chat = scriptedModel([{ calls }, 'Done.']).chat({ tools: await pageTools({ needsApproval: false }) });
        await chat.send('Go').result;
        return chat.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
      });
      const failures = ['Error: Sold out', expect.stringMatching(/^Error: ./)];
      expect(seen).toEqual(['Plain "words"', '1790123456789012345', 'In MCP', '{"content":[1]}', ...failures]);
    });

    test('leaves out a tool that cannot be read, asks unless a tool only reads, and can be stopped', async ({
      page,
    }) => {
      const seen = await page.evaluate(async () => {
        await register('bad', async () => {}, { inputSchema: { type: 'object', $ref: '#/nowhere' } });
        await register('look', async () => {}, { annotations: { readOnlyHint: true } });
        await register('pay', () => new Promise(() => chat.stop()), { annotations: { consequentialHint: true } });
        const skipped = [];
        const onSkip = (name, { code }) => skipped.push([name, code]);
        await register('plain', async () => {});
        const tools = await pageTools({ onSkip });
        const asked = Object.keys(tools).filter((name) => tools[name].needsApproval);
        const chat = scriptedModel([{ calls: [{ name: 'look' }, { name: 'pay' }] }]).chat({ tools });
        await chat.send('Pay').result;
        const { id, name } = chat.pending;
        return { skipped, asked, name, status: (await chat.approve(id).result).status };
      });
      expect(seen).toEqual({
        skipped: [['bad', 'invalid-schema']],
        asked: ['pay', 'plain'],
        name: 'pay',
        status: 'aborted',
      });
    });
  });
}
