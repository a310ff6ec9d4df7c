import type { ChatOptions, LoadOptions, Message } from 'toolmask';
import { median } from '../statistics.js';
import type { App } from './apps.js';
import type { Exchange, Request } from './conversations.js';

const LOAD: LoadOptions = { contextSize: 4096, device: 'cpu' };
const RESULT = { done: true };

export interface Setup {
  /** For each tool. Without a number, the chat learns nothing. With 10, it has the app's `noTool` too. */
  readonly examples?: number;
  /** The run goes on until the model starts its answer. Otherwise it ends as soon as a first tool is named. */
  readonly isWhole?: boolean;
}

export interface Answer {
  readonly tools: readonly string[];
  /** That of the first call. */
  readonly confidence?: number;
}

function chatOptions(app: App, { examples }: Setup, handlers = true): ChatOptions {
  const tools = app.tools.map(({ name, description, parameters, examples: all }) => [
    name,
    {
      description,
      input: parameters,
      ...(handlers && { execute: () => RESULT }),
      ...(examples !== undefined && { examples: all.slice(0, examples) }),
    },
  ]);
  const learnt = examples === 10 && { noToolExamples: app.noTool };
  return { system: app.system, tools: Object.fromEntries(tools), seed: 1, maxTokens: 160, maxTurns: 4, ...learnt };
}

function toMessages({ user, call, reply }: Exchange, index: number): Message[] {
  const id = `call_${index}`;
  const used: Message[] = call
    ? [
        {
          role: 'assistant',
          content: null,
          tool_calls: [{ id, type: 'function', function: { name: call[0], arguments: JSON.stringify(call[1]) } }],
        },
        { role: 'tool', tool_call_id: id, content: JSON.stringify(RESULT) },
      ]
    : [];
  return [{ role: 'user', content: user }, ...used, { role: 'assistant', content: reply }];
}

async function load(folder: string, modelUrl: string) {
  const { loadModel }: typeof import('toolmask') = await import(/* @vite-ignore */ `${folder}index.js`);
  return loadModel(modelUrl, LOAD);
}

/** A model of the build in `folder`, as a function that puts a request to an app. */
export async function loadAsker(folder: string, modelUrl: string) {
  const model = await load(folder, modelUrl);
  return async (app: App, setup: Setup, { text, earlier = [] }: Request): Promise<Answer> => {
    const chat = model.chat({ ...chatOptions(app, setup), messages: earlier.flatMap(toMessages) });
    const run = chat.send(text);
    let named: string | undefined;
    for await (const event of run) {
      if (event.type === 'call-delta' && !setup.isWhole) named ??= event.name;
      if (named || (event.type === 'text' && event.text.trim())) chat.stop();
    }
    const { calls, error } = await run.result;
    if (error?.code === 'engine-failed') throw error;
    return { tools: named ? [named] : calls.map(({ name }) => name), confidence: calls[0]?.confidence };
  };
}

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** In milliseconds. A call runs from `send` until the call is whole, and is timed where both chats make the right one. */
export async function timeLearning(modelUrl: string, app: App, requests: readonly Request[]) {
  let model = await load('/lib/', modelUrl);
  // The browser optimises the engine during its first second or so.
  await model.chat().send('Count to twenty.', { maxTokens: 20 }).result;
  const chats = [{}, { examples: 5 }].map((setup) => () => model.chat(chatOptions(app, setup, false)));
  const [plain, learnt] = chats;
  const reading = await milliseconds(() => plain().prepare());
  const learning = await milliseconds(() => learnt().prepare());

  const calls: number[][] = [];
  for (const { text, tools } of requests) {
    const times: number[] = [];
    for (const chat of chats) {
      // Another message comes between, so that neither chat finds this one in the cache.
      await plain().send('Hello', { maxTokens: 1 }).result;
      const start = performance.now();
      const { calls } = await chat().send(text).result;
      if (calls[0]?.name === tools[0]) times.push(performance.now() - start);
    }
    if (times.length === chats.length) calls.push(times);
  }

  await learnt().prepare({ store: true });
  await model.dispose();
  model = await load('/lib/', modelUrl);
  const reloading = await milliseconds(() => learnt().prepare());
  const [plainCall, learntCall] = chats.map((_, at) => calls.reduce((sum, times) => sum + times[at], 0) / calls.length);
  const medianRatio = median(calls.map(([without, withExamples]) => withExamples / without));
  return { reading, learning, reloading, calls: calls.length, plainCall, learntCall, medianRatio };
}
