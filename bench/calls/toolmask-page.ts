import type { Tools } from 'toolmask';
import { relevantTools } from 'toolmask/select';
import type { ToolDefinition } from './cases.js';
import type { Answer } from './score.js';
import { type Ask, CONTEXT_SIZE, MAX_TOKENS } from './settings.js';

const SELECTED = 8;

/** A model of the build in `folder`. A run ends at its first calls, before the model would answer from their results. */
export async function loadToolmask(folder: string, modelUrl: string, allTools: ToolDefinition[] = []): Promise<Ask> {
  const { loadModel }: typeof import('toolmask') = await import(/* @vite-ignore */ `${folder}index.js`);
  const model = await loadModel(await (await fetch(modelUrl)).blob(), { contextSize: CONTEXT_SIZE, device: 'cpu' });
  // The browser optimises the engine during its first second or so.
  await model.chat().send('Count to twenty.', { maxTokens: 20 }).result;

  return async ({ question, tools }, selects) => {
    const start = performance.now();
    let firstSampled: number | undefined;
    let text = '';
    // Some cases give one name to different tools. The case's own wins.
    const chat = model.chat({
      tools: selects ? (relevantTools(toTools([...allTools, ...tools]), { limit: SELECTED }) as never) : toTools(tools),
    });
    const { usage, error, calls } = await chat.send(question, {
      seed: 1,
      maxTokens: MAX_TOKENS,
      maxTurns: 1,
      onToken(token) {
        if (token.kind !== 'forced') firstSampled ??= performance.now();
        text += token.text;
      },
    }).result;
    const end = performance.now();
    let finish: Answer['finish'] = 'end';
    if (error?.code === 'max-tokens' || error?.code === 'repetition') finish = 'cut-off';
    else if (error?.code === 'max-retries') finish = 'malformed';
    else if (error && error.code !== 'max-turns') throw error;
    return {
      finish,
      calls: calls.map(({ name, input, confidence }) => ({ name, input, confidence })),
      text,
      promptTokens: usage.promptTokens,
      generatedTokens: usage.generatedTokens,
      steps: usage.steps,
      seconds: (end - start) / 1000,
      writingSeconds: (end - (firstSampled ?? end)) / 1000,
    };
  };
}

function toTools(definitions: readonly ToolDefinition[]): Tools {
  const execute = (): string => 'Done.';
  return Object.fromEntries(
    definitions.map(({ name, description, parameters }) => [name, { description, input: parameters, execute }]),
  );
}
