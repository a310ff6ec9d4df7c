/** What the fields come to that the message does not name. */
import type { Form } from './form.js';
import { hasForm, toolWords, wordSet } from './request.js';
import { overlap, wordsOf } from './text/words.js';

/** Gives each field that is left its default, the value that was just spoken of, or else its question. */
export async function fillUnnamed(form: Form): Promise<Form> {
  for (const field of form.fields.filter((each) => !form.has(each))) {
    const values = await form.defaultOf(field);
    const recalled = values.length === 0 && !asksForOneMore(form) && (await form.recall(field));
    if (recalled) values.push(recalled);
    const isDoubted = values.length > 0 && field.byIds && (await namesStranger(form));
    if (values.length > 0 && !isDoubted) form.take(field, { values });
    else if (!field.optional) form.take(field, isDoubted ? { values: [] } : await form.read(field, ''));
  }
  return form;
}

/**
 * Whether a message asks for one more of what the tool makes, which is for nobody in particular. It does if it starts as
 * "book a table" does, or if the tool needs much besides the item, as one that changes something seldom does.
 */
function asksForOneMore({ fields, request: { text, roleOf }, scene: { name, tools } }: Form): boolean {
  if (fields.filter(({ optional }) => !optional).length > 2) return true;
  const words = wordsOf(text);
  const [verb, noun] = words.filter(({ folded }) => roleOf(folded) !== 'small');
  const own = wordSet([name, tools[name].description]);
  return noun && words.indexOf(noun) > words.indexOf(verb) + 1 && hasForm(own, noun.folded);
}

/** Whether the message names an item of another list, as a pupil who has no lesson. Then no lesson is meant unnamed. */
async function namesStranger(form: Form): Promise<boolean> {
  const { claims, request, scene } = form;
  const usual = toolWords(scene.name, scene.tools[scene.name]);
  return (await form.foundByAnyTool()).some(
    (find) =>
      find.field.byIds &&
      !find.unsure &&
      !claims.some((claim) => overlap(claim, find)) &&
      !wordsOf(request.text.slice(find.start, find.end)).some(({ folded }) => usual.has(folded)),
  );
}
