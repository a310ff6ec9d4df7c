import { ToolmaskError } from '../errors.js';
import type { Tools } from '../plan/tool.js';
import { readPrompting } from './prompting.js';
import type { PromptContext } from './run-context.js';
import { unlessStopped } from './stopping.js';

/** Throws what it is given. To an overflow it adds the tools' part in it, if they take over half of the context. */
export async function blameTools(thrown: unknown, context: PromptContext): Promise<never> {
  if (!(thrown instanceof ToolmaskError && thrown.code === 'context-overflow')) throw thrown;
  const { engine } = context.host;
  const { tools, build } = await readPrompting(context, undefined);
  const count = (offered: Tools) =>
    unlessStopped(context.signal, engine.countTokens(build([{ role: 'user', content: '' }], offered)));
  const tokens = (await count(tools)) - (await count({}));
  if (tokens <= engine.contextSize / 2) throw thrown;
  throw new ToolmaskError(
    'context-overflow',
    `The tools take ${tokens} tokens. Offer fewer at a time, with \`relevantTools\` from toolmask/select. ${thrown.message}`,
  );
}
