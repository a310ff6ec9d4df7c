// The timed part of the prompt cache's benchmark.
import { loadModel, type Model } from 'toolmask';

/** About 1,000 tokens. */
const SYSTEM = Array.from(
  { length: 76 },
  (_, index) => `Shelf ${index + 1} of the store holds ${7 * index + 3} boxes.`,
).join('\n');

export interface Reply {
  readonly promptTokens: number;
  readonly cachedTokens: number;
  readonly firstTokenMs: number;
  readonly text: string;
}

let model: Model;

export async function load(modelUrl: string): Promise<void> {
  model = await loadModel(modelUrl, { device: 'cpu' });
}

/** Puts one question, in a new chat with the long system text. */
export async function ask(): Promise<Reply> {
  const start = performance.now();
  let firstTokenMs = 0;
  const { usage, text } = await model.chat({ system: SYSTEM }).send('What is on shelf 12?', {
    temperature: 0,
    maxTokens: 24,
    onToken() {
      firstTokenMs ||= performance.now() - start;
    },
  }).result;
  return { promptTokens: usage.promptTokens, cachedTokens: usage.cachedTokens, firstTokenMs, text };
}

export async function doOtherWork(): Promise<void> {
  await model.generateObject({ schema: { enum: ['food', 'travel'] }, prompt: 'Which kind of expense is a taxi?' });
  await model.chat({ system: 'Be brief.' }).send('Name a river.', { maxTokens: 12 }).result;
}

export async function storePrompt(): Promise<void> {
  await model.chat({ system: SYSTEM }).prepare({ store: true });
}
