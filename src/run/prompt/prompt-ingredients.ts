import { compilePlan } from '../../plan/plan.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Turn } from '../../plan/turn.js';
import type { Message } from '../../template/messages.js';
import type { SendOptions } from '../options.js';
import type { PromptContext } from '../run-context.js';
import { readSystem, readTools } from './live-options.js';

/** The share of the context that is kept free for a reply, unless `maxTokens` is less. */
const REPLY_SHARE = 1 / 4;

export const roomForReply = (contextSize: number, maxTokens = Infinity): number =>
  Math.min(maxTokens, Math.ceil(contextSize * REPLY_SHARE));

/** What a chat's next prompt is made of, besides its history. */
interface PromptIngredients {
  readonly system: readonly Message[];
  readonly tools: Tools;
  /** The tokens to keep free for the reply. */
  readonly room: number;
  /** The turn for these messages, with the chat's tools unless others are given. */
  build(messages: readonly Message[], tools?: Tools): Turn;
}

/** Asks the app for the system text and the tools as they are now. */
export async function gatherIngredients(
  context: PromptContext,
  toolChoice: SendOptions['toolChoice'],
): Promise<PromptIngredients> {
  const { template, engine } = context.model;
  const { format, refusals } = context.settings;
  const { maxCalls, maxTokens, thinking } = context.options;
  const system = await readSystem(context);
  const tools = await readTools(context);
  const plan = compilePlan({ template, tools, format, refusals });
  return {
    system,
    tools,
    room: roomForReply(engine.contextSize, maxTokens),
    build: (messages, others) =>
      others
        ? compilePlan({ template, tools: others, format, refusals }).createTurn({ messages, thinking })
        : plan.createTurn({ messages, toolChoice, maxCalls, thinking }),
  };
}
