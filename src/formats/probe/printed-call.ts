/** A template prints past calls as its model writes them, so it shows whether a format is really that model's. */
import { ToolmaskError } from '../../errors.js';
import { canonical } from '../../schema/json.js';
import type { Message } from '../../template/messages.js';
import { type ChatTemplate, renderProbe } from '../../template/template.js';
import { openers } from '../call-form.js';
import type { CallForm, Format } from '../format.js';
import { readCalls } from '../read/calls.js';
import { Cursor } from '../read/cursor.js';
import { PartialValue } from '../read/partial-value.js';
import { ASSISTANT_ANSWERS, FIRST_KEY, QUESTION, TOOL, TOOL_NAME, USER_ASKS } from './samples.js';

const INPUT = { [FIRST_KEY]: 'alpha', second_key: 'beta' };

/** What follows the user's question in a prompt. */
function printReply(template: ChatTemplate, ...replies: Message[]): string {
  const messages: Message[] = [USER_ASKS, ...replies];
  return renderProbe(template, { messages, tools: [TOOL] }).split(QUESTION)[1] ?? '';
}

/** The prompt from the end of a question on, if the template prints the call that answers it. */
export function printCall(template: ChatTemplate, { callId }: Format): string | undefined {
  const id = callId?.({ id: '', name: TOOL_NAME }, 0) ?? 'call00000';
  const printed = printReply(
    template,
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: TOOL_NAME, arguments: INPUT } }] },
    { role: 'tool', tool_call_id: id, name: TOOL_NAME, content: 'A result.' },
  );
  return printed.includes(TOOL_NAME) && printed.includes(INPUT[FIRST_KEY]) ? printed : undefined;
}

export function readsPrintedCall(template: ChatTemplate, format: Format): boolean {
  const printed = printCall(template, format) ?? '';
  // The model's own words start where the printed call parts from an empty turn, or from a turn of text.
  const starts = [printReply(template), printReply(template, ASSISTANT_ANSWERS)].map((other) =>
    printed.split('').findIndex((unit, at) => unit !== other[at]),
  );
  return format.forms.some((form) => {
    if (form.leading) return starts.some((start) => readsCall(printed.slice(start), form));
    const start = printed.indexOf(openers([form])[0]);
    // A wrapper that the form lacks would come back as text.
    const isWrapped = /tool|call|function/i.test(printed.slice(Math.max(...starts), start));
    return start >= 0 && !isWrapped && readsCall(printed.slice(start), form);
  });
}

function readsCall(text: string, form: CallForm): boolean {
  const cursor = new Cursor();
  cursor.push(text);
  cursor.end();
  const read: unknown[] = [];
  const listener = {
    begin: () => new PartialValue(),
    identify(name: string) {
      read[0] = name;
      return [];
    },
    finish(input: unknown) {
      read[1] = input;
    },
  };
  try {
    readCalls(cursor, form, listener).next();
  } catch (error) {
    if (error instanceof ToolmaskError) return false;
    throw error;
  }
  return canonical(read) === canonical([TOOL_NAME, INPUT]);
}
