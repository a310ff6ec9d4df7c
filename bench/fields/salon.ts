/** A small appointment book, and model-written messages for it. */
import type { ChatOptions } from 'toolmask';
import type { Library } from './library.js';

export const CLIENTS = ['Rosa Diaz', 'Tom Berg', 'Chloé Martin', 'Ben Ott', 'Priya Nair'];

export interface Page {
  clients: string[];
  selected?: string;
}

export function salon(
  { tool, fields, pick, day, time, quote }: Library,
  page: Page,
  hasReplies: boolean,
  hasExamples = false,
): ChatOptions {
  const client = pick(() => page.clients, { default: () => page.selected, ask: 'For whom?' });
  const hour = time({ between: ['09:00', '18:00'] });
  const reply = hasReplies ? { reply: (output: string) => output } : {};
  const taught = (...examples: string[]) => (hasExamples ? { examples } : {});
  return {
    temperature: 0,
    maxTokens: 120,
    context: () => ({ selectedClient: page.selected }),
    tools: {
      book: tool({
        description: 'Books an appointment.',
        ...taught('book Ada for Monday at 2', 'put Max in tomorrow at 11', 'can you fit Lea in on the 5th?'),
        input: fields({ client, day: day(), time: hour }),
        execute: (input) => `Booked ${input.client} for ${input.day} at ${input.time}.`,
        ...reply,
      }),
      cancel: tool({
        description: "Cancels a client's appointment.",
        ...taught('cancel Ada', "Max can't come", "take Lea's booking out"),
        input: fields({ client }),
        execute: (input) => `Cancelled the appointment of ${input.client}.`,
        ...reply,
      }),
      list_day: tool({
        description: 'Lists the appointments of a day.',
        ...taught('who is coming on Monday?', 'show me tomorrow', 'what have I got today'),
        input: fields({ day: day() }),
        execute: (input) => `On ${input.day} there is Tom Berg at 10:00.`,
        ...reply,
      }),
      add_note: tool({
        description: 'Adds a note about a client.',
        ...taught('note for Ada: no dye', 'remember that Max likes quiet', 'write down that Lea owes 10'),
        input: fields({ client, note: quote() }),
        execute: (input) => `Noted for ${input.client}: ${input.note}`,
        ...reply,
      }),
    },
  };
}

/** Each needs one call. Half of them also name a client, a day or a time that the call has no use for. */
export const SINGLE = [
  'Book Rosa for Friday at 3',
  "Cancel Tom's appointment",
  'Show me the appointments for tomorrow',
  'Add a note for Priya: prefers green tea',
  'Please book Ben Ott on Monday at 10:30',
  'Cancel the appointment of Chloe',
  "Cancel Ben's appointment on Thursday",
  'Rosa is ill today, so cancel her appointment',
  'Book Tom for Tuesday at 2, since Monday is bad for him',
  'List the appointments on Friday, Priya is asking',
  'Ben recommended us to Chloe. Book Chloe for Saturday at 11',
  "Cancel Priya's 4 o'clock",
];

/** Each needs two calls. */
export const DOUBLE = [
  "Book Rosa for Friday at 3 and cancel Tom's appointment",
  'Cancel Ben and Priya',
  'Book Chloe on Monday at 10, and Tom on Tuesday at 11',
  "Cancel Rosa's appointment. Also, what is on tomorrow?",
  'Show me Thursday, then book Priya for Friday at 9:30',
  'Note that Ben likes it short, and book him for Saturday at 12',
  'Tom cancelled. Put Rosa in on Wednesday at 4',
  'List the appointments for Monday and for Tuesday',
  'Book Ben tomorrow at 5. And add a note for Chloe: allergic to nuts',
  "Cancel Priya's appointment and book her for Thursday at 1",
  'I need Rosa and Tom booked for Friday at 2',
  'Add a note for Tom: pays cash. Cancel Chloe too',
];
