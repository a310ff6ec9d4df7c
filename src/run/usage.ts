import type { Usage } from './engine.js';

export const noUsage = (): Usage => ({
  promptTokens: 0,
  cachedTokens: 0,
  generatedTokens: 0,
  forcedTokens: 0,
  steps: 0,
});

export function addUsage(total: Usage, turn: Usage): void {
  total.promptTokens += turn.promptTokens;
  total.cachedTokens += turn.cachedTokens;
  total.generatedTokens += turn.generatedTokens;
  total.forcedTokens += turn.forcedTokens;
  total.steps += turn.steps;
}
