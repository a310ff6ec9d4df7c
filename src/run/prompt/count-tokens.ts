import type { Tools } from '../../plan/tools/tool.js';
import type { Message } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { EngineTurn } from '../engine.js';
import { withAllResults } from '../history/history.js';
import type { PromptContext } from '../run-context.js';
import { gatherIngredients } from './prompt-ingredients.js';

/** The size of a chat's prompt, in tokens. */
export interface TokenCounts {
  /** The whole prompt: the system text, the tools, and the history that has not been dropped. */
  total: number;
  /** What each tool's definition adds. The words with which the template introduces tools count only in the total. */
  tools: Record<string, number>;
}

/** Some templates refuse a conversation that has no user's message. */
const EMPTY_MESSAGE: Message = { role: 'user', content: '' };

/** `chat.countTokens`. */
export async function countTokens(context: PromptContext): Promise<TokenCounts> {
  const { model, history, window, images, signal } = context;
  const { system, tools, build } = await gatherIngredients(context, undefined);
  const count = (turn: EngineTurn) => unlessStopped(signal, model.engine.countTokens(turn));
  const kept = window.kept(withAllResults(history.messages));
  const messages = [...system, ...kept, ...(kept.some(({ role }) => role === 'user') ? [] : [EMPTY_MESSAGE])];
  const total = await count(await images.settle(messages, build, async (build) => build(messages)));

  // A tool's size is what it adds to an empty chat that has one blank tool. The blank one makes the template print its
  // introduction to tools in both counts, and the empty chat keeps the work small.
  let blank = 'blank';
  while (blank in tools) blank += '_';
  const countBeside = (tool: Tools) => count(build([EMPTY_MESSAGE], { [blank]: {}, ...tool }));
  const names = Object.keys(tools);
  const [base, ...counts] = await Promise.all(
    names.length > 0 ? [{}, ...names.map((name) => ({ [name]: tools[name] }))].map(countBeside) : [],
  );
  return { total, tools: Object.fromEntries(names.map((name, index) => [name, counts[index] - base])) };
}
