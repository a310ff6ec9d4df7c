import { loadModel, tool } from 'toolmask';
import type { Answer } from './score.js';
import { type Ask, CONTEXT_SIZE, MAX_TOKENS } from './settings.js';

/** One model, with the mask on and off. Its tools have no handlers, so a run pauses at its first calls. */
export async function loadToolmask(modelUrl: string): Promise<(constrain: boolean) => Ask> {
  const model = await loadModel(modelUrl, { contextSize: CONTEXT_SIZE, device: 'cpu' });
  return (constrain) =>
    async ({ question, tools }) => {
      const start = performance.now();
      let firstSampled: number | undefined;
      let text = '';
      const chat = model.chat({
        tools: Object.fromEntries(
          tools.map(({ name, description, parameters }) => [name, tool({ description, input: parameters })]),
        ),
      });
      const { usage, error } = await chat.send(question, {
        constrain,
        temperature: 0,
        maxTokens: MAX_TOKENS,
        maxRetries: 0,
        onToken(token) {
          if (token.kind !== 'forced') firstSampled ??= performance.now();
          text += token.text;
        },
      }).result;
      const end = performance.now();
      let finish: Answer['finish'] = 'end';
      if (error?.code === 'max-tokens') finish = 'cut-off';
      else if (error?.code === 'max-retries') finish = 'malformed';
      else if (error) throw error;
      // A paused run lists only the call that waits, but the history holds the whole turn.
      const calls = chat.messages.flatMap((message) => (message.role === 'assistant' && message.tool_calls) || []);
      return {
        finish,
        calls: calls.map(({ function: called }) => ({ name: called.name, input: JSON.parse(`${called.arguments}`) })),
        text,
        promptTokens: usage.promptTokens,
        generatedTokens: usage.generatedTokens,
        seconds: (end - start) / 1000,
        writingSeconds: (end - (firstSampled ?? end)) / 1000,
      };
    };
}
