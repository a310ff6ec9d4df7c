import { loadModel } from 'toolmask';
import { ASSISTANT } from '../../demo/assistant/instructions.js';
import type { Task } from '../../demo/tasks/task.js';
import { replaceTasks, tasks } from '../../demo/tasks/tasks.js';
import type { Conversation } from './conversation.js';

export interface Outcome {
  readonly list: readonly Task[];
  /** How often the assistant asked before a change other than a deletion. */
  readonly questions: number;
  readonly transcript: readonly string[];
}

/**
 * Holds conversations with the demo's own instructions, tools and store. The user says yes to every question, so that
 * asking can hide no mistake.
 */
export async function loadAssistant(modelUrl: string): Promise<(conversation: Conversation) => Promise<Outcome>> {
  const model = await loadModel(modelUrl, { device: 'cpu' });
  return async ({ list, messages }) => {
    await replaceTasks(list);
    const chat = model.chat(ASSISTANT);
    const transcript: string[] = [];
    let questions = 0;
    for (const message of messages) {
      transcript.push(`> ${message}`);
      for (let run = chat.send(message); ; run = chat.approve(chat.pending?.id ?? '')) {
        const { status, calls, text, error } = await run.result;
        if (error?.code === 'engine-failed') throw error;
        for (const { name, input, confidence, output, error } of calls) {
          const outcome = error?.message ?? output ?? 'asks';
          transcript.push(`${name} ${JSON.stringify(input)} (${confidence.toFixed(2)}): ${outcome}`);
        }
        if (status !== 'paused') {
          transcript.push(error?.message ?? text);
          break;
        }
        if (chat.pending?.name !== 'delete_task') questions++;
      }
    }
    return { list: tasks.value, questions, transcript };
  };
}
