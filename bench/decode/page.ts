// The timed part of the decoding benchmark. Both engines are loaded in one page, and take turns.
import type { Wllama } from '@wllama/wllama';
import { loadModel, type Model, tool } from 'toolmask';
import { compilePlan } from 'toolmask/core';
import { generate, rawTurn } from '../../e2e/engine/helpers.js';
import { loadStock } from '../../e2e/engine/stock.js';

const CONTEXT = 1024;
const STEP_TOKENS = 16;
const CALL_TOKENS = 96;

const object = (properties: Record<string, object>) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const name = { type: 'string', maxLength: 24 };

const STORY = { schema: object({ story: { type: 'string', minLength: 400 } }), prompt: 'Tell a story, as JSON.' };
const INPUTS = {
  get_weather: object({ city: name, unit: { enum: ['celsius', 'fahrenheit'] } }),
  book_table: object({ restaurant: name, party_size: { type: 'integer', minimum: 1, maximum: 20 } }),
};

export type StepContender = 'toolmask, mask off' | 'toolmask, mask on' | 'wllama' | 'wllama, response_format';

export interface TimedCall {
  readonly milliseconds: number;
  readonly tokens: number;
  readonly forced: number;
  readonly text: string;
}

let model: Model;
let wllama: Wllama;

export async function load(modelUrl: string, stockWasmUrl: string): Promise<Model['info']> {
  model = await loadModel(modelUrl, { contextSize: CONTEXT });
  const { threads, device } = model.info;
  const layers = device === 'cpu' ? 0 : undefined;
  wllama = await loadStock(modelUrl, stockWasmUrl, { n_ctx: CONTEXT, n_threads: threads, n_gpu_layers: layers });
  return model.info;
}

/** The times between sampled tokens, and the page's longest wait for a 10 ms timer meanwhile. */
export async function timeSteps(contender: StepContender): Promise<{ steps: number[]; stall: number }> {
  const times: number[] = [];
  const mark = (): void => void times.push(performance.now());
  const messages = [{ role: 'user' as const, content: STORY.prompt }];
  const stopWatching = watchStalls();
  if (contender.startsWith('toolmask')) {
    await generate(model, rawTurn(model, model.template.render({ messages }), STORY.schema), {
      constrain: contender === 'toolmask, mask on',
      temperature: 0,
      maxTokens: STEP_TOKENS,
      // The step after a forced span has evaluated the span too.
      onToken: ({ kind }) => (kind === 'forced' ? times.splice(0) : mark()),
    });
  } else {
    await wllama.createChatCompletion({
      messages,
      temperature: 0,
      max_tokens: STEP_TOKENS,
      stream: true,
      onData: ({ choices }) => choices[0]?.delta.content && mark(),
      ...(contender !== 'wllama' && {
        response_format: { type: 'json_schema', json_schema: { name: 'story', schema: STORY.schema } },
      }),
    });
  }
  return { steps: times.slice(1).map((time, index) => time - times[index]), stall: stopWatching() };
}

/** One whole call from each engine, on the same prompt, which is already in the cache. */
export async function timeCall(question: string): Promise<{ toolmask: TimedCall; wllama: TimedCall }> {
  const tools = Object.fromEntries(Object.entries(INPUTS).map(([name, input]) => [name, tool({ input })]));
  const plan = compilePlan({ template: model.template, tools, format: 'envelope' });
  const turn = plan.createTurn({
    messages: [{ role: 'user', content: question }],
    toolChoice: 'required',
    maxCalls: 1,
  });

  // This also drops an earlier run's output from the cache.
  await generate(model, turn, { constrain: false, maxTokens: 1 });
  const start = performance.now();
  const { text, usage } = await generate(model, turn, { temperature: 0, maxTokens: CALL_TOKENS });
  const ours = { milliseconds: performance.now() - start, tokens: usage.generatedTokens, forced: usage.forcedTokens };
  return { toolmask: { ...ours, text }, wllama: await timeStockCall(turn.prompt) };
}

/** The same envelope as a grammar. The clock starts at the first token, so neither prompt nor grammar set-up counts. */
async function timeStockCall(prompt: string): Promise<TimedCall> {
  const calls = Object.entries(INPUTS).map(([name, input]) => object({ name: { const: name }, arguments: input }));
  const json_schema = object({ tool_calls: { type: 'array', items: { anyOf: calls }, minItems: 1, maxItems: 1 } });
  const pieces: string[] = [];
  let start: number | undefined;
  const parameters = { prompt, json_schema, temperature: 0, max_tokens: CALL_TOKENS };
  await wllama.createCompletion({
    ...parameters,
    stream: true,
    onData({ choices }) {
      start ??= performance.now();
      if (!choices[0].finish_reason) pieces.push(choices[0].text);
    },
  });
  return {
    milliseconds: performance.now() - (start ?? Number.NaN),
    tokens: pieces.length,
    forced: 0,
    text: pieces.join(''),
  };
}

function watchStalls(): () => number {
  let last = performance.now();
  let longest = 0;
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 10);
  return () => {
    clearInterval(timer);
    return longest;
  };
}
