/** The examples see one message at a time, and "oh sorry, it's for George" makes sense only after the one before it. */
import { askedCalls } from '../../run/calls/pending.js';
import type { NamedField } from '../field.js';
import type { Form } from '../form.js';
import { callsOf, isForeign } from '../request.js';
import { overlap, type Word, wordsOf } from '../text/words.js';

export type Sequel = 'isAnswer' | 'mayGoOn';

/** Whether the message goes on from a call to the form's tool. */
export async function sequelIn(form: Form): Promise<Sequel | undefined> {
  const { fields, scene } = form;
  const earlier = scene.messages.slice(0, -1);
  const [asked] = askedCalls(earlier);
  if (asked) {
    const wanted = fields.find(({ name }) => name === asked.fields?.open[0]?.field);
    return wanted && asked.function.name === scene.name ? answerFor(form, wanted) : undefined;
  }
  // "Make that 8" gives the item of the last call another value, and so does a message that is little but that value.
  const rest = unfoundWords(form).filter(({ folded }) => form.request.roleOf(folded) === 'name');
  if (rest.length > 1 && earlier.flatMap(callsOf).at(-1)?.function.name !== scene.name) return undefined;
  const hasValue = fields.some((field) => !field.byIds && form.found(field).some(({ unsure }) => !unsure));
  const recalled = await Promise.all(fields.map((field) => form.recall(field)));
  const isChange = fields.some((field) => field.byIds && !field.optional) && recalled.some(Boolean);
  return hasValue && isChange && !hasForeignWord(form) ? 'mayGoOn' : undefined;
}

function answerFor(form: Form, wanted: NamedField): Sequel | undefined {
  if (wanted.find && form.found(wanted).length === 0) return undefined;
  const { text, roleOf } = form.request;
  const hasName = wanted.find
    ? wanted.byIds
    : wordsOf(text).some(({ start, folded, isCapitalised }) => start > 0 && isCapitalised && roleOf(folded) === 'name');
  return hasName && !hasForeignWord(form) ? 'isAnswer' : 'mayGoOn';
}

function unfoundWords(form: Form): Word[] {
  const found = form.fields.flatMap((field) => form.found(field));
  return wordsOf(form.request.text).filter((word) => !found.some((find) => overlap(find, word)));
}

/** Whether the message has a word that only other tools have, or starts as only their examples do, as with "when". */
function hasForeignWord(form: Form): boolean {
  const { request, scene } = form;
  const words = unfoundWords(form);
  const leads = Object.keys(scene.tools).filter((name) =>
    scene.tools[name].examples?.some((example) => wordsOf(example)[0]?.folded === words[0]?.folded),
  );
  return (
    (words[0]?.start === 0 && leads.length > 0 && !leads.includes(scene.name)) ||
    words.some(({ folded }) => request.roleOf(folded) === 'name' && isForeign(folded, scene))
  );
}
