import { compilePlan } from '../../plan/plan.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Turn } from '../../plan/turn.js';
import type { Message } from '../../template/messages.js';
import type { SendOptions } from '../options.js';
import type { PromptContext } from '../run-context.js';
import { readSystem, readTools } from './live-options.js';

/** What a chat's next prompt is made of, besides its history. */
interface PromptIngredients {
  readonly system: readonly Message[];
  readonly tools: Tools;
  /** The turn for these messages, with the chat's tools unless others are given. */
  build(messages: readonly Message[], tools?: Tools): Turn;
}

/** Asks the app for the system text and the tools as they are now. */
export async function gatherIngredients(
  context: PromptContext,
  toolChoice: SendOptions['toolChoice'],
): Promise<PromptIngredients> {
  const { template } = context.model;
  const { format, refusals } = context.settings;
  const { maxCalls, thinking } = context.options;
  const system = await readSystem(context);
  const tools = await readTools(context);
  const plan = compilePlan({ template, tools, format, refusals });
  return {
    system,
    tools,
    build: (messages, others) =>
      others
        ? compilePlan({ template, tools: others, format, refusals }).createTurn({ messages, thinking })
        : plan.createTurn({ messages, toolChoice, maxCalls, thinking }),
  };
}
