import { ToolmaskError } from '../../errors.js';
import type { Tools } from '../../plan/tools/tool.js';
import { isObject } from '../../schema/json.js';
import type { Message } from '../../template/messages.js';
import { callbackError, unlessStopped } from '../async/abort.js';
import type { Live } from '../options.js';
import type { PromptContext } from '../run-context.js';

/** The present value of an option that the app may have given as a function. `name` is for the error if that throws. */
export function askApp<T>(name: string, live: Live<T>, { history, signal, callApp }: PromptContext): Promise<T> {
  const current = async () => {
    try {
      return typeof live === 'function'
        ? await (live as (chat: object) => T)({ messages: history.messages, signal })
        : live;
    } catch (thrown) {
      throw callbackError(name, thrown);
    }
  };
  return unlessStopped(signal, callApp(current));
}

/**
 * The chat's tools as they are now. They are copied, so that a turn runs the tools that it was shown even if the app
 * changes its object meanwhile.
 */
export async function readTools(run: PromptContext): Promise<Tools> {
  const current = await askApp('tools', run.settings.tools ?? {}, run);
  if (isObject(current)) return Object.assign(Object.create(null), current);
  throw new ToolmaskError('invalid-option', 'The `tools` function must give an object of tools by name.');
}

export async function readSystem(run: PromptContext): Promise<Message[]> {
  const content = (await askApp('system', run.settings.system, run)) ?? '';
  if (typeof content === 'string') return content ? [{ role: 'system', content }] : [];
  throw new ToolmaskError('invalid-option', 'The `system` function must give a string.');
}
