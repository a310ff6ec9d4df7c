import { type Model, type RunResult, tool } from 'toolmask';
import { formatCount } from '../ui/format.js';

const PASSAGE = 'The ferry left the harbour at dawn, and by noon the islands had sunk behind a bank of low cloud. ';
/** About 500 tokens, which is the size of a prompt with a few tools. */
const PASSAGE_REPEATS = 22;
const WRITTEN_TOKENS = 64;

const tools = {
  get_weather: tool({
    description: 'Gets the weather for one city.',
    input: {
      type: 'object',
      properties: { city: { type: 'string', maxLength: 40 }, unit: { enum: ['celsius', 'fahrenheit'] } },
      required: ['city', 'unit'],
    },
  }),
};

/** Measures a model, and yields a line of the report for each figure. It throws if it is aborted or the model fails. */
export async function* measure(model: Model, signal: AbortSignal): AsyncGenerator<string> {
  const options = { signal, temperature: 0, thinking: false };
  // A first run compiles shaders and warms the wasm up, and is not timed.
  completed(await model.chat({ ...options, system: unseen(PASSAGE.repeat(2)) }).send('Hello', { maxTokens: 4 }).result);

  const reader = model.chat({ thinking: false, system: unseen(PASSAGE.repeat(PASSAGE_REPEATS)) });
  let start = performance.now();
  const { promptTokens, cachedTokens } = await reader.prepare({ signal });
  yield `Reading: ${rate(promptTokens - cachedTokens, performance.now() - start)}`;

  const times: number[] = [];
  const onToken = (): void => void times.push(performance.now());
  const story = model.chat(options).send('Tell me a long story about a ferry.', { maxTokens: WRITTEN_TOKENS, onToken });
  completed(await story.result);
  // The first token comes with the prompt, so the clock starts there.
  yield `Writing: ${rate(times.length - 1, (times.at(-1) ?? 0) - times[0])}`;

  const caller = model.chat({ ...options, system: unseen('Use the tools.'), tools, maxCalls: 1, maxTokens: 200 });
  start = performance.now();
  const call = await caller.send('How many degrees Celsius is it in Zagreb?', { toolChoice: 'required' }).result;
  const { usage, status } = completed(call);
  const work = `${usage.promptTokens - usage.cachedTokens} tokens read, ${usage.generatedTokens} written`;
  const time = `${((performance.now() - start) / 1000).toFixed(2)} s`;
  yield `A whole call: ${status === 'paused' ? time : `unfinished after ${time}`} (${work})`;
}

/** Text that starts as no earlier prompt did, so that the prompt cache cannot spare the model from reading it. */
const unseen = (text: string): string => `${Math.floor(Math.random() * 1e9)}. ${text}`;

function completed(result: RunResult): RunResult {
  if (result.status === 'aborted') throw new DOMException('The test was stopped.', 'AbortError');
  if (result.error && result.error.code !== 'max-tokens') throw result.error;
  return result;
}

function rate(tokens: number, milliseconds: number): string {
  if (!(tokens > 0 && milliseconds > 0)) return 'too few tokens to time';
  return `${((tokens * 1000) / milliseconds).toFixed(1)} tokens/s (${formatCount(tokens, 'token')})`;
}
