import { textOf as textOfParts } from '../../formats/write/content.js';
import { isContent, stringify } from '../../template/conversation.js';
import type { Message, ToolMessage } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { PromptMaker } from './build-within-context.js';

export type TokenMeter = Pick<PromptMaker<unknown>, 'engine' | 'signal'>;

export const isResult = (message: Message): message is ToolMessage => message.role === 'tool';

/** The words of a result, which an app may have left as any value. */
export const resultText = ({ content }: ToolMessage): string =>
  isContent(content) ? textOfParts(content) : stringify(content ?? '');

/** The result with other words, and with the images that it had. */
export function withText(result: ToolMessage, text: string): ToolMessage {
  const { content } = result;
  const images = Array.isArray(content) && isContent(content) ? content.filter(({ type }) => type !== 'text') : [];
  return { ...result, content: images.length > 0 ? [{ type: 'text', text }, ...images] : text };
}

/** The tokens of a text. One that is long for the context is judged by its start, so that the cost follows the context. */
export async function tokensOf(text: string, { engine, signal }: TokenMeter): Promise<number> {
  const sample = text.slice(0, engine.contextSize).toWellFormed();
  if (!sample) return 0;
  const counting = engine.countTokens({ parts: [{ text: sample, literal: true }], images: [] });
  return Math.ceil(((await unlessStopped(signal, counting)) * text.length) / sample.length);
}

/** The name of the tool whose result stands at `index`. */
export function toolNameAt(messages: readonly Message[], index: number): string {
  const { tool_call_id: id } = messages[index] as ToolMessage;
  const calls = messages.slice(0, index).flatMap((each) => (each.role === 'assistant' && each.tool_calls) || []);
  return calls.findLast((call) => call.id === id)?.function.name ?? '';
}
