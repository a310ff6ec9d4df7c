import type { Message, PromptPart } from '../../template/messages.js';
import { abortOnThrow, throwIfStopped, withLinkedController } from '../async/abort.js';
import { lastWord } from '../calls/last-word.js';
import type { ReadingProgress, Usage } from '../engine.js';
import { withAllResults } from '../history/history.js';
import { lessonOf } from '../learn/lesson.js';
import type { PromptContext } from '../run-context.js';
import { fitPrompt, roomForReply } from './fit-prompt.js';
import { readTools } from './live-options.js';
import { gatherIngredients } from './prompt-ingredients.js';

export interface PrepareOptions {
  /** Also keeps on disk what was learnt, and the engine's state for later prompts that start the same, in any tab. */
  store?: boolean;
  signal?: AbortSignal;
  /** Reports the learning of a chat's examples, and then the reading of its prompt. */
  onProgress?: (progress: ReadingProgress) => void;
}

/** How many tokens the engine now has ready, and how many of those it had already. */
export type PrepareResult = Pick<Usage, 'promptTokens' | 'cachedTokens'>;

/** A placeholder for the user's next message. The prompt is rendered with it, and then cut off where it stands. */
const NEXT_MESSAGE = 'TheNextMessage7f3a';

/** Has the engine learn the chat's examples, and read as much of the next prompt as is known. */
export async function prepare(
  context: PromptContext,
  { storeSince, onProgress }: PrepareOptions & { storeSince?: number },
): Promise<PrepareResult> {
  const { model, settings, history, window, images, signal } = context;
  const { engine } = model;
  // Fields find nothing in an empty conversation, but they load their parsers.
  const tools = await readTools(context);
  const { system, build } = await gatherIngredients(context, undefined, { tools, messages: [] });
  const lesson = lessonOf(tools, settings.noToolExamples);
  const known = withAllResults(history.messages);
  const isClosed = known.findLast((message) => message.role === 'user')?.withdrawn || lastWord(known) !== undefined;
  const awaitsReply = !isClosed && ['user', 'tool'].includes(known.at(-1)?.role ?? '');
  const messages: readonly Message[] = awaitsReply ? known : [...known, { role: 'user', content: NEXT_MESSAGE }];

  const room = roomForReply(engine.contextSize, context.options.maxTokens);
  // The window is copied, because only a run has events with which to tell the app that the cut has moved.
  const movable = settings.overflow === 'fail' ? undefined : window.copy();
  const { turn } = await fitPrompt({ engine, signal, system, messages, window: movable, images, build }, room);
  const prompt = { parts: beforeNextMessage(turn.parts), images: turn.images };
  return withLinkedController([signal], async (controller) => {
    const report = onProgress && abortOnThrow('onProgress', onProgress, controller);
    const options = { storeSince, lesson, signal: controller.signal, onProgress: report };
    const { promptTokens, cachedTokens } = await engine.prepare(prompt, options);
    throwIfStopped(controller.signal);
    return { promptTokens, cachedTokens };
  });
}

function beforeNextMessage(parts: readonly PromptPart[]): readonly PromptPart[] {
  const last = parts.findLastIndex(({ text }) => text.includes(NEXT_MESSAGE));
  if (last < 0) return parts;
  const { text, literal } = parts[last];
  return [...parts.slice(0, last), { text: text.slice(0, text.lastIndexOf(NEXT_MESSAGE)), literal }];
}
