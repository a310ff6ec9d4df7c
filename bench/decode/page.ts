// The timed part of the decoding benchmark. Both engines are loaded in one page, and take turns.
import type { Wllama } from '@wllama/wllama';
import { loadModel, type Model } from 'toolmask';
import { generate, rawTurn } from '../../e2e/engine/helpers.js';
import { loadStock } from '../../e2e/engine/stock.js';

const CONTEXT = 1024;
const STEP_TOKENS = 16;
const PROSE_TOKENS = 48;

const STORY = {
  prompt: 'Tell a story, as JSON.',
  schema: {
    type: 'object',
    properties: { story: { type: 'string', minLength: 400 } },
    required: ['story'],
    additionalProperties: false,
  },
};

export type StepContender = 'toolmask, mask off' | 'toolmask, mask on' | 'wllama' | 'wllama, response_format';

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
      drafts: false,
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

/** Milliseconds from a reply's first token to its last. A seed gives the same reply with drafts and without. */
export async function timeProse(request: string, seed: number, drafts: boolean): Promise<number> {
  const times: number[] = [];
  const onToken = (): void => void times.push(performance.now());
  await model.chat().send(request, { seed, drafts, maxTokens: PROSE_TOKENS, onToken }).result;
  return times[times.length - 1] - times[0];
}

/** Milliseconds from an abort, which comes `delay` into a long prompt, until the engine has served the next request. */
export async function timeAbort(delay: number): Promise<number> {
  const chat = model.chat();
  chat.send(`${delay}. ${'The river runs past the old stone bridge. '.repeat(80)}`);
  await new Promise((resolve) => setTimeout(resolve, delay));
  const start = performance.now();
  chat.stop();
  await generate(model, rawTurn(model, 'Hi'), { maxTokens: 1 });
  return performance.now() - start;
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
