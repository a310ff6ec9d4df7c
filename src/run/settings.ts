import { ToolmaskError } from '../errors.js';
import type { Tools } from '../plan/tool.js';
import { isObject } from '../schema/json.js';
import type { Message } from '../template/messages.js';
import type { ChatOptions, Live } from './options.js';
import { callbackError, unlessStopped } from './stopping.js';

/** The options that belong to a chat and not to one `send`. */
export type Settings = Pick<ChatOptions, 'system' | 'tools' | 'format' | 'refusals' | 'overflow'>;

function read<T>(name: string, live: Live<T>, signal: AbortSignal): Promise<T> {
  const current = async () => {
    try {
      return typeof live === 'function' ? await (live as () => T)() : live;
    } catch (thrown) {
      throw callbackError(name, thrown);
    }
  };
  return unlessStopped(signal, current());
}

/** A copy, so that a turn runs the tools that it was shown even if the app changes its object meanwhile. */
export async function readTools({ tools = {} }: Settings, signal: AbortSignal): Promise<Tools> {
  const current = await read('tools', tools, signal);
  if (isObject(current)) return Object.assign(Object.create(null), current);
  throw new ToolmaskError('invalid-option', 'The `tools` function must give an object of tools by name.');
}

export async function readSystem({ system }: Settings, signal: AbortSignal): Promise<Message[]> {
  const content = (await read('system', system, signal)) ?? '';
  if (typeof content === 'string') return content ? [{ role: 'system', content }] : [];
  throw new ToolmaskError('invalid-option', 'The `system` function must give a string.');
}
