import { compilePlan } from '../../plan/plan.js';
import { fieldSetOf, type Situation } from '../../plan/tools/field-set.js';
import { prepareSchema } from '../../plan/tools/prepared-schema.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Turn } from '../../plan/turn.js';
import type { ValueNode } from '../../schema/normal-form/normal-form.js';
import type { Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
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

/** Asks the app for the system text as it is now, and for the tools unless a `request` has them. Fields take candidates from that. */
export async function gatherIngredients(
  context: PromptContext,
  toolChoice: SendOptions['toolChoice'],
  request?: Situation,
): Promise<PromptIngredients> {
  const { template, engine } = context.model;
  const { format, refusals } = context.settings;
  const { maxCalls, thinking } = context.options;
  const system = await readSystem(context);
  const tools = request?.tools ?? (await readTools(context));
  const plan = compilePlan({ template, tools, format, refusals });
  // New tools take a while to plan, and so does the turn that follows.
  await engine.pause?.();
  const narrowed = request && (await unlessStopped(context.signal, narrowedInputs(request)));
  return {
    system,
    tools,
    build: (messages, others) =>
      others
        ? compilePlan({ template, tools: others, format, refusals }).createTurn({ messages, thinking })
        : plan.createTurn({ messages, toolChoice, maxCalls, thinking, narrowed }),
  };
}

async function narrowedInputs(situation: Situation): Promise<Map<string, ValueNode>> {
  const nodes = new Map<string, ValueNode>();
  for (const [name, { input }] of Object.entries(situation.tools)) {
    const fields = fieldSetOf(input);
    if (input && fields)
      nodes.set(name, await fields.narrow(prepareSchema(input, 'tool').node, { ...situation, name }));
  }
  return nodes;
}
