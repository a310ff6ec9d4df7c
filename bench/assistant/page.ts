import { loadModel } from 'toolmask';
import { ASSISTANT } from '../../demo/assistant/instructions.js';
import type { Task } from '../../demo/tasks/task.js';
import { replaceTasks, tasks } from '../../demo/tasks/tasks.js';
import type { Conversation } from './conversation.js';

export interface Outcome {
  readonly after: readonly Task[];
  /** The ids of the tasks that a call changed with no question before it. */
  readonly changedUnasked: readonly string[];
  /** How often the assistant asked, other than before a deletion or a rename. */
  readonly questions: number;
  /** Whether the user had to say which task they meant. */
  readonly hasPressed: boolean;
  readonly transcript: readonly string[];
}

/**
 * Holds conversations with the demo's own instructions, tools and store. The user says yes to every approval, so that
 * asking can hide no mistake. Asked which task they meant, they press it if it is offered, and otherwise go on.
 */
export async function loadAssistant(modelUrl: string): Promise<(conversation: Conversation) => Promise<Outcome>> {
  const model = await loadModel(modelUrl, { device: 'cpu' });
  await model.chat(ASSISTANT).prepare();
  return async ({ list, messages, changed = {} }) => {
    await replaceTasks(list);
    const transcript: string[] = [];
    const onTurn = ({ output }: { output: string }) => transcript.push(`  wrote ${output.replace(/\s+/g, ' ')}`);
    const chat = model.chat({ ...ASSISTANT, seed: 1, onTurn });
    const changedUnasked: string[] = [];
    const pressed: string[] = [];
    let questions = 0;
    for (const message of messages) {
      transcript.push(`> ${message}`);
      let wasAsked = false;
      for (let run = chat.send(message); ; wasAsked = true) {
        let before = tasks.value;
        for await (const event of run) {
          if (event.type === 'call') transcript.push(`${event.name} (${event.confidence.toFixed(2)})`);
          if (event.type !== 'result') continue;
          if (!wasAsked) changedUnasked.push(...differing(before, tasks.value), ...differing(tasks.value, before));
          [before, wasAsked] = [tasks.value, false];
        }
        const { text, error } = await run.result;
        if (error?.code === 'engine-failed') throw error;
        const { pending } = chat;
        const choices = pending?.question?.choices ?? [];
        transcript.push(error?.message ?? [text || '(asks)', ...choices].join(' | '));
        if (pending && (pending.question || !/^delete|^change_title/.test(pending.name))) questions++;
        const meant = choices.find(
          (title) =>
            (title in changed || !list.some((task) => task.title === title)) &&
            !pressed.includes(`${message} ${title}`),
        );
        if (!pending || (pending.question && !meant)) break;
        if (meant) pressed.push(`${message} ${meant}`);
        run = meant ? chat.send(meant) : chat.approve(pending.id);
      }
    }
    return { after: tasks.value, changedUnasked, questions, hasPressed: pressed.length > 0, transcript };
  };
}

function differing(list: readonly Task[], other: readonly Task[]): string[] {
  const same = new Set(other.map((task) => JSON.stringify(task)));
  return list.filter((task) => !same.has(JSON.stringify(task))).map(({ id }) => id);
}
