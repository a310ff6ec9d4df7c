/** What is measured, and the targets. */
import type { App } from './apps.js';
import { DOUBLE_REQUESTS, FOLLOW_UPS, LONG_HISTORY, type Request } from './conversations.js';
import { OTHER_LANGUAGES } from './languages.js';
import type { Setup } from './page.js';

export interface Row extends Setup {
  requests(app: App): readonly Request[];
  /** The least share of requests that are right: a number, or that of another row with so much added. */
  readonly leastRight?: number | readonly [row: string, more: number];
  readonly mostWrong?: number;
}

const written = { requests: (app: App) => app.requests };
const afterHistory = {
  requests: ({ name, requests }: App) => requests.map((request) => ({ ...request, earlier: LONG_HISTORY[name] })),
};
const conversations = { requests: ({ name }: App) => [...FOLLOW_UPS[name], ...DOUBLE_REQUESTS[name]], isWhole: true };
const languages = { requests: ({ name }: App) => OTHER_LANGUAGES[name] };

export const GRANITE_ROWS: Record<string, Row> = {
  plain: written,
  '0': { ...written, examples: 0, leastRight: 0.78, mostWrong: 0.14 },
  '5': { ...written, examples: 5, leastRight: 0.87, mostWrong: 0.11 },
  '10': { ...written, examples: 10, isWhole: true, leastRight: 0.9, mostWrong: 0.09 },
  'history-5': { ...afterHistory, examples: 5, leastRight: ['5', -0.03] },
  'conversations-plain': conversations,
  'conversations-5': { ...conversations, examples: 5, leastRight: ['conversations-plain', 0] },
  'languages-plain': languages,
  'languages-5': { ...languages, examples: 5, leastRight: ['languages-plain', 0] },
};

export const OTHER_MODELS_ROWS: Record<string, Row> = {
  plain: written,
  '5': { ...written, examples: 5, leastRight: ['plain', 0.15] },
};

export const CONFIDENCE = { row: '10', sure: 0.9, leastRight: 0.93, leastOfNeeded: 0.7 };

export const SPEED = { mostCall: 1.15, mostLearning: 2.5, mostReloading: 500 };
