import type { Rules } from '../../options.js';
import { CHAT_RULES, type ChatOptions, REPLY_RULES, type ReplyOptions } from '../../run/options.js';

/** The options of an adapter: defaults for what a request does not set. */
export type AdapterOptions = Omit<ReplyOptions, 'signal' | 'onToken'> & Pick<ChatOptions, 'overflow'>;

const { signal: _signal, onToken: _onToken, ...replyRules } = REPLY_RULES;
export const ADAPTER_RULES: Rules<AdapterOptions> = { ...replyRules, overflow: CHAT_RULES.overflow };

/** `thinking` for each reasoning effort, as OpenAI and the AI SDK name them. */
export const THINKING_BY_EFFORT: Readonly<Record<string, ReplyOptions['thinking']>> = {
  none: false,
  minimal: { budget: 64 },
  low: { budget: 256 },
  medium: { budget: 1024 },
  high: true,
  xhigh: true,
  max: true,
};
