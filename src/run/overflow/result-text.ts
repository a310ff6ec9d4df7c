import { isContent, stringify } from '../../template/conversation.js';
import type { Message, ToolMessage } from '../../template/messages.js';
import { unlessStopped } from '../async/abort.js';
import type { Engine } from '../engine.js';

/** What it takes to count tokens. */
export interface TokenMeter {
  readonly engine: Pick<Engine, 'contextSize' | 'countTokens'>;
  readonly signal: AbortSignal;
}

export const isResult = (message: Message): message is ToolMessage => message.role === 'tool';

/** The words of a message's content, without its images. An app may have left a result's content as any value. */
export function wordsOf(content: unknown, betweenParts = ''): string {
  if (typeof content === 'string') return content;
  if (!isContent(content)) return stringify(content ?? '');
  return (content as { text?: string }[]).flatMap((part) => part?.text ?? []).join(betweenParts);
}

export const resultText = ({ content }: ToolMessage): string => wordsOf(content, '\n');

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

/** The name of the tool to which the last call with this id was made. */
export function toolNameOf(id: string, messages: readonly Message[]): string {
  const calls = messages.flatMap((each) => (each.role === 'assistant' && each.tool_calls) || []);
  return calls.findLast((call) => call.id === id)?.function.name ?? '';
}
