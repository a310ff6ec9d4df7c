import { loadModel } from 'toolmask';
import { bakery } from './bakery.js';
import type { Conversation, Tables } from './conversation.js';
import { school } from './school.js';
import { vet } from './vet.js';

export interface Outcome {
  readonly after: Tables;
  readonly transcript: readonly string[];
}

/** A conversation with the app that it is for, and that app's records at its start. */
export type Trial = Conversation & { readonly app: 'bakery' | 'school' | 'vet'; readonly data: Tables };

/**
 * The user says yes to every approval, so that asking can hide no mistake. They press a question's choice if it is the
 * only one, once for each field and message, and otherwise go on to their next message.
 */
export async function loadAssistant(modelUrl: string): Promise<(trial: Trial) => Promise<Outcome>> {
  const model = await loadModel(modelUrl, { device: 'cpu' });
  return async ({ app, data, selected, messages }) => {
    const transcript: string[] = [];
    const onTurn = ({ output }: { output: string }) => transcript.push(`  wrote ${output.replace(/\s+/g, ' ')}`);
    const options = { bakery, school, vet }[app]({ data: data as never, selected: () => selected });
    const chat = model.chat({ ...options, seed: 1, onTurn });
    for (const message of messages) {
      transcript.push(`> ${message}`);
      const pressed = new Set<string>();
      for (let run = chat.send(message); ; ) {
        const { calls, text, error } = await run.result;
        if (error?.code === 'engine-failed') throw error;
        const { pending } = chat;
        const { field = '', choices = [] } = pending?.question ?? {};
        transcript.push(...calls.map(({ name, confidence }) => `${name} (${confidence.toFixed(2)})`));
        transcript.push(error?.message ?? [text || '(asks)', ...choices].join(' | '));
        if (error || !pending || (pending.question && (choices.length !== 1 || pressed.has(field)))) break;
        pressed.add(field);
        run = pending.question ? chat.send(choices[0]) : chat.approve(pending.id);
      }
    }
    return { after: data, transcript };
  };
}
