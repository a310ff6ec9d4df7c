import { tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';
import { mockThreads, onCue } from './threads.js';

test.use({ isolated: true });

const TURNS = 300;
const MIB = 2 ** 20;
/** Buffers keep the size of the largest batch so far. A leak of 256 bytes a turn would pass this. */
const MAX_GROWTH = 64_000;

/**
 * Answers each cue with the bytes that llama.cpp has allocated and not freed. The memory's size would hide a leak until
 * it had filled the free space. dlmalloc's blocks lie end to end, each after a word with its size and a bit for "in use".
 */
const REPORT_MEMORY = `let memory, firstBlock;
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (module, imports) => {
    const instance = await instantiate(module, imports);
    if (imports?.env?.memory) [memory, firstBlock] = [imports.env.memory, Number(instance.exports.malloc(1n))];
    return instance;
  };
  function allocatedBytes() {
    const view = new DataView(memory.buffer);
    let total = 0;
    for (let block = firstBlock, size = 1; size > 0 && block < view.byteLength; block += size) {
      const head = view.getUint32(block - 8, true);
      size = head - (head & 7);
      if (head & 2) total += size;
    }
    return total;
  }
  ${onCue('memory', 'self.cue.postMessage(allocatedBytes())')}`;

test(`${TURNS} turns with aborts and unrelated prompts leave memory flat and the history whole`, {
  tag: '@slow',
}, async ({ page, site }) => {
  mockThreads(site, { worker: REPORT_MEMORY });
  const url = site.fileUrl(await tinyModel({ kv: 'realistic' }));
  const soak = await page.evaluateHandle(async (url) => {
    const { generate, rawTurn } = window.helpers;
    const model = await window.toolmask.loadModel(url, { contextSize: 256, device: 'cpu' });
    // This gives the buffers their full size before anything is measured.
    await generate(model, rawTurn(model, 'a '.repeat(250)), { maxTokens: 1 });
    const ran = [];
    const statuses = {};
    let state = 1;
    const random = (below) => {
      state = (state * 48271) % 2147483647;
      return state % below;
    };
    const execute = async (_, { callId }) => {
      ran.push(callId);
      await new Promise((resolve) => setTimeout(resolve, random(20)));
      return 'ok';
    };
    const tools = { go: window.toolmask.tool({ execute }) };
    const chat = model.chat({ tools, maxCalls: 1, maxTurns: 1, maxTokens: 30 });

    async function turn(number) {
      const controller = new AbortController();
      const chance = random(8);
      if (chance === 0) setTimeout(() => controller.abort(), random(100));
      const onToken = () => chance === 1 && random(4) === 0 && controller.abort();
      const options = { signal: controller.signal, onToken, seed: number };
      // Each of these parts from the conversation before it, which is then parked.
      if (number % 50 >= 15) {
        const prompt = Array.from({ length: 8 }, () => random(1000)).join('');
        return (await generate(model, rawTurn(model, prompt), { ...options, maxTokens: 2 })).finish;
      }
      const send = number % 3 === 0 ? { toolChoice: 'required' } : { toolChoice: 'none', maxTokens: 2 };
      const { status, error } = await chat.send('Hi', { ...options, ...send }).result;
      return status === 'failed' ? error.code : status;
    }

    return {
      async run(from, to) {
        for (let number = from; number < to; number++) {
          const status = await turn(number);
          statuses[status] = (statuses[status] ?? 0) + 1;
        }
        const channel = new BroadcastChannel('memory');
        channel.postMessage(null);
        return new Promise((resolve) => channel.addEventListener('message', ({ data }) => resolve(data)));
      },
      summary() {
        const { messages } = chat;
        const plan = window.core.compilePlan({ template: model.template, tools });
        return { ran, statuses, messages, prompt: plan.createTurn({ messages }).prompt };
      },
    };
  }, url);

  const devtools = await page.context().newCDPSession(page);
  async function memoryAfter(from, to) {
    const wasm = await soak.evaluate((soak, range) => soak.run(...range), [from, to]);
    await devtools.send('HeapProfiler.collectGarbage');
    return { wasm, page: (await devtools.send('Runtime.getHeapUsage')).usedSize };
  }
  const warm = await memoryAfter(0, 50);
  const end = await memoryAfter(50, TURNS);
  // The weights and the context alone take more than this, so the walk has covered the heap.
  console.log(
    `Over ${TURNS - 50} turns llama.cpp grew by ${end.wasm - warm.wasm} bytes, and the page by ${end.page - warm.page}.`,
  );
  expect(warm.wasm).toBeGreaterThan(50 * MIB);
  expect(end.wasm - warm.wasm).toBeLessThan(MAX_GROWTH);
  expect(end.page - warm.page).toBeLessThan(2 * MIB);

  const { ran, statuses, messages, prompt } = await soak.evaluate((soak) => soak.summary());
  const expected = ['aborted', 'answered', 'end', 'length', 'max-tokens', 'max-turns'];
  expect(Object.keys(statuses).filter((status) => !expected.includes(status))).toEqual([]);
  expect(statuses.aborted).toBeGreaterThan(20);
  expect(ran.length).toBeGreaterThan(15);
  expect(new Set(ran).size).toBe(ran.length);
  const calls = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
  expect(messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(calls);
  expect(calls).toEqual(expect.arrayContaining(ran));
  expect(prompt.split('<tool_call>').length).toBeGreaterThan(calls.length);
});
